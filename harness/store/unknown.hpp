#pragma once

namespace gpubench::store {

/// What becomes of the fields that a file had and this release does not know.
enum class Unknown { kept, dropped };

}  // namespace gpubench::store
