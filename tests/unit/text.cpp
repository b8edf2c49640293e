#include "util/text.hpp"

#include "model/case_id.hpp"
#include "support/sandbox.hpp"

namespace gpubench::test {

TEST_CASE("in a glob only * and ? are special, and * crosses slashes") {
  CHECK(glob_match("a/*", "a/b/n=1"));
  CHECK(glob_match("*n=?", "a/b/n=\u00B5"));
  CHECK(glob_match("a[1]*", "a[1]/b"));
  CHECK_FALSE(glob_match("a[1]", "a1"));
  CHECK_FALSE(glob_match("b", "a/b"));
  CHECK_FALSE(glob_match("*a*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}

TEST_CASE("a spelling is suggested only when it is close") {
  CHECK_EQ(closest("chnuk", {"chunk", "check"}), "chunk");
  CHECK_EQ(closest("Kernel", {"kernel"}), "kernel");
  CHECK_EQ(closest("zebra", {"chunk"}), "");
  CHECK_EQ(closest("m", {"n"}), "");
}

TEST_CASE("text for a terminal has no escapes and no broken characters") {
  CHECK_EQ(printable("a\033[31m\xFF\u00E9\xC2\x9B"), "a\\x1b[31m\\xff\u00E9\\xc2\\x9b");
  CHECK_EQ(shell_quote("it's *"), R"('it'\''s *')");
  CHECK_EQ(encode_id_part("a/b=c%\n d"), "a%2Fb%3Dc%25%0A d");
}

TEST_CASE("times keep four digits across a change of unit") {
  CHECK_EQ(format_time(16188), "16.19 us");
  CHECK_EQ(format_time(999.96), "1.000 us");
  CHECK_EQ(format_time(2.5e9), "2.500 s");
}

TEST_CASE("a file reads the same however it was saved") {
  const Sandbox box;
  const auto read = [&](std::string_view bytes) { return read_text(box.write("f", bytes), 100); };
  CHECK_EQ(read("\xEF\xBB\xBFx\u00E9"), "x\u00E9");
  CHECK_EQ(read({"\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE", 10}), "x\u00E9\U0001F600");
  CHECK_EQ(read({"\xFE\xFF\0x\0\xE9", 6}), "x\u00E9");
  CHECK_HAS(error_of([&] { read("a\n<<<<<<< HEAD\n"); }), "merge-conflict");
  CHECK_HAS(error_of([&] { read("version https://git-lfs.github.com/spec/v1\n"); }), "Git LFS");
  CHECK_HAS(error_of([&] { read(std::string(101, 'x')); }), "over the limit");
}

TEST_CASE("an atomic write keeps a link a link, and leaves nothing behind") {
  const Sandbox box;
  fs::create_symlink(box.write("real", "old"), box.path("link"));
  write_atomically(box.path("link"), "new");
  CHECK(fs::is_symlink(box.path("link")));
  CHECK_EQ(box.read("real"), "new");
  CHECK_EQ(std::distance(fs::directory_iterator(box.path()), {}), 2);
  CHECK_HAS(error_of([&] { write_atomically(box.path("real/below"), ""); }), "cannot write");
}

}  // namespace gpubench::test
