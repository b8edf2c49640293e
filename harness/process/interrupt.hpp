#pragma once

namespace gpubench::process {

/// Thrown where the program waits, once it has been asked to stop, so that it cleans up first.
/// It is no `std::exception`, so that no handler of faults takes it for one.
struct Interrupted {};

/// While one exists, INT, TERM, HUP and PIPE are noted instead of ending the program at once.
class DeferInterrupts {
 public:
  DeferInterrupts();
  DeferInterrupts(const DeferInterrupts&) = delete;
  DeferInterrupts& operator=(const DeferInterrupts&) = delete;
  ~DeferInterrupts();
};

/// Throws `Interrupted` if a signal was noted.
void check_interrupt();
/// Ends the program as the noted signal would have; returns if none was noted.
void honour_interrupt();
/// Sleeps, unless the program is interrupted.
void pause(double ns);

}  // namespace gpubench::process
