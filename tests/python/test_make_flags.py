"""A change of flags or sources that Make does not build again for gives no pass."""

import pytest

from old_code import CALL, USES, behind, doubt, start


def test_a_flag_that_make_does_not_build_again_for(made):
    start(made, CALL, "out/libwaits.so")
    made.edit("Makefile", "all:", "TEST_CXXFLAGS = -O0\ntool: tool.cpp\n\tc++ -O1 -DX $<\nall:")
    made.edit("Makefile", "-O2", "-O2 -Wall")
    assert behind(made) == []
    for old, new in ("-O2", "-O0"), ("STEP = 20", "STEP = 100"), ("CHECKED ?= 0", "CHECKED ?= 1"):
        made.edit("Makefile", old, new)
        assert "out/libwaits.so is older than Makefile" in doubt(made)
        made.edit("Makefile", new, old)


@pytest.mark.parametrize("where, line", [
    ("conf/make.inc", "CXXFLAGS += -DMODE=1"),
    ("Makefile", "out/libwaits.so: CXXFLAGS += -DMODE=1"),
    ("Makefile", "MODE = -DMODE=1\n$(LIBRARY): MORE = $(MODE)"),
    ("Makefile", "all: CXXFLAGS += -DMODE=1"),
    ("Makefile", "all:\n\t$(MAKE) out/bench CXXFLAGS='-DMODE=1'"),
    ("Makefile", "waits.o: waits.cpp\n\tc++ -DMODE=1 -c $<"),
    ("Makefile", "$(OUT)/%.o: %.cpp\n\tc++ -DMODE=1 -c $<"),
])
def test_a_flag_in_an_included_file_or_in_one_rule(made, where, line):
    made.write("conf/make.inc", "")
    others = "out/%.o: tests/tools/%.cpp\n\tc++ -DTOOL=1 -c $<\nclean:\n\trm -fr out\n"
    made.edit("Makefile", "all:", "LIBRARY = out/libwaits.so\ninclude conf/make.inc\nall:")
    made.edit("Makefile", "all:", others + "all:")
    made.write(where, (made.folder / where).read_text() + line + "\n")
    start(made, CALL, "out/libwaits.so")
    made.edit("Makefile", "clean:", "out/asan/%.o: %.cpp\n\tc++ -fsanitize=address -c $<\nclean:")
    for old, new in ("TOOL=1", "TOOL=5"), ("rm -fr", "rm -f"), ("mkdir -p", "@mkdir -m 755 -p"):
        made.edit("Makefile", old, new)
    assert behind(made) == []
    made.edit(where, "MODE=1", "MODE=5")
    assert "out/libwaits.so is older than" in doubt(made)


@pytest.mark.parametrize("use", ["call", "ctypes"])
def test_a_flag_in_the_specs_build_command(made, use):
    build = "\nbuild = \"make out/libwaits.so CXXFLAGS='-DSTEP=20 -O2'\""
    start(made, USES[use] + build, "out/libwaits.so")
    made.edit("s.toml", "make ", "make -s -j2 ")
    assert behind(made) == []
    made.edit("s.toml", "STEP=20", "STEP=100")
    for flags in [], ["--against", "HEAD"]:
        assert "out/libwaits.so is older than s.toml" in doubt(made, *flags)
    made.call("rm", "-r", "out")
    assert behind(made) == []


def test_nor_does_linking_again_bring_the_new_flag(made):
    made.edit("Makefile", "so: waits.cpp clock.cpp", "so: waits.o clock.o")
    made.edit("Makefile", "-O2", "-O2 -fPIC")
    start(made, CALL, "out/libwaits.so")
    made.edit("Makefile", "STEP = 20", "STEP = 100")
    made.edit("clock.cpp", "never", "not ever")
    made.call("make", "out/libwaits.so")
    assert "waits.o is older than Makefile" in doubt(made)


def test_a_source_that_make_no_longer_lists(made):
    made.write("spare.cpp", "int spare() { return 1; }\n")
    made.write("new.cpp", "int added() { return 1; }\n")
    made.edit("Makefile", "all:", "SPARE ?= 1\nifeq ($(SPARE),1)\nMORE = spare.cpp\nendif\nall:")
    made.edit("Makefile", "clock.cpp", "clock.cpp $(MORE)")
    start(made, CALL, "out/libwaits.so")
    for old, new in ("MORE = spare.cpp", "MORE = "), ("SPARE ?= 1", "SPARE ?= 0"):
        made.edit("Makefile", old, new)
        assert "out/libwaits.so is older than Makefile" in doubt(made)
        made.edit("Makefile", new, old)
    made.edit("Makefile", "clock.cpp", "clock.cpp new.cpp")
    made.call("make", "-B", "out/libwaits.so")
    made.edit("Makefile", "all:", "clean:\nall:")
    assert behind(made) == []
