"""The build cache must serve what the compiler would make now, whatever it leaves unlisted."""

from pathlib import Path

import pytest

from conftest import NVCC

ONE = "echo '#define VALUE 1' >"
TWO = "echo '#define VALUE 2' >"
VERSIONS = f"mkdir v1 v2; {ONE} v1/value.h; {TWO} v2/value.h"
PLAIN = "#include <value.h>"
LINKED = "int value();\n#define VALUE value()"
OBJECTS = (
    "for n in 1 2; do echo \"int value() { return $n; }\" > $n.cc; c++ -fPIC -c $n.cc; done; "
    "mkdir a b; ar rcs b/libv.a 1.o"
)
PRECOMPILE = "c++ -O3 -std=c++20 -fPIC -pthread -x c++-header"


def asks(condition):
    return f"{condition}\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"


def wrapper(line):
    return f"echo '#!/bin/sh\n{line}' > cxx; chmod +x cxx"


# The start of the source, the flags, what is there at first, and what makes the value 2.
CHANGES = {
    "link to a system folder": (
        PLAIN, "-isystem HERE/current", f"{VERSIONS}; ln -s v1 current", "ln -sfn v2 current"
    ),
    "link in a system folder": (
        PLAIN,
        "-isystem HERE/inc",
        f"mkdir inc; {ONE} 1.h; {TWO} 2.h; ln -s ../1.h inc/value.h",
        "ln -sf ../2.h inc/value.h",
    ),
    "dangling link": (
        PLAIN, "-Ia -Iv1", f"{VERSIONS}; mkdir a b; ln -s ../b/x.h a/value.h", f"{TWO} b/x.h"
    ),
    "linked subfolder": (
        "#include <sub/value.h>",
        "-Ia -Ib",
        f"{VERSIONS}; mkdir a b empty; ln -s ../empty a/sub; ln -s ../v1 b/sub",
        "ln -sfn ../v2 a/sub",
    ),
    "query in a macro": (
        asks("#define HAS(x) __has_include(x)\n#if HAS(<opt.h>)"), "", "", "touch opt.h"
    ),
    "name in a macro": (
        asks('#define NAME \\\n "opt.h"\n#if __has_include(NAME)'), "", "", "touch opt.h"
    ),
    "name in a flag": (asks("#if __has_include(NAME)"), "-DNAME=<opt.h>", "", "touch opt.h"),
    "absolute query": (
        asks('#if __has_include("HERE.far/opt.h")'), "", "", "mkdir HERE.far; touch HERE.far/opt.h"
    ),
    "step up": (
        "#include <../value.h>",
        "-Ia/in -Ib/in",
        f"mkdir -p a/in b/in; {ONE} b/value.h",
        f"{TWO} a/value.h",
    ),
    "twin with pragma once": (
        '#include "a/value.h"\n#include "b/value.h"',
        "",
        "mkdir a b; echo '#pragma once\n#undef VALUE\n#define VALUE 1' > a/value.h; "
        "cp -p a/value.h b",
        "sed -i s/1/2/ b/value.h",
    ),
    "precompiled header": (
        "",
        "-Iinc -include value.h",
        f"mkdir inc; {ONE} inc/value.h; {PRECOMPILE} inc/value.h",
        f"{TWO} inc/value.h; {PRECOMPILE} inc/value.h",
    ),
    "folder that a wrapper adds": (
        PLAIN,
        "-Iv1",
        f"{VERSIONS}; mkdir a; " + wrapper('exec c++ -IHERE/a "$@"'),
        "cp v2/value.h a",
    ),
    "header on the CPATH that a wrapper sets": (
        PLAIN,
        "",
        f"{VERSIONS}; " + wrapper('CPATH=HERE/a:HERE/v1 exec c++ "$@"'),
        "cp -r v2 a",
    ),
    "CPATH that a wrapper reads": (
        PLAIN,
        "",
        f"{VERSIONS}; echo v1 > more; " + wrapper('CPATH=HERE/$(cat HERE/more) exec c++ "$@"'),
        "echo v2 > more",
    ),
    "wrapper that reads the current folder": (
        "",
        "",
        "echo -DVALUE=1 > more; " + wrapper('exec c++ $(cat more) "$@"'),
        "echo -DVALUE=2 > more",
    ),
    "wrapper that only links": (
        LINKED,
        "",
        f"{OBJECTS}; echo HERE/1.o > more; "
        + wrapper('for a; do [ "$a" = -E ] && exec c++ "$@"; done; c++ "$@" -Wl,$(cat HERE/more)'),
        "echo HERE/2.o > more",
    ),
    "specs of -B": (
        "",
        "-B tools/",
        "mkdir tools; c++ -dumpspecs | sed '/^.cpp:/{n;s/^/-DVALUE=1 /}' > tools/specs",
        "sed -i s/VALUE=1/VALUE=2/ tools/specs",
    ),
    "folder of a linker script": (
        LINKED,
        "-Wl,find.ld",
        f"{OBJECTS}; echo 'SEARCH_DIR(a) SEARCH_DIR(b) EXTERN(_Z5valuev) INPUT(-lv)' > find.ld",
        "ar rcs a/libv.a 2.o",
    ),
}  # fmt: skip

# No list says all that these read.
UNKNOWN = {
    "second source": (
        LINKED,
        "more.cpp",
        f"{ONE} v.h; echo '#include \"v.h\"\nint value() {{ return VALUE; }}' > more.cpp",
        f"{TWO} v.h",
    ),
    "included assembly": (
        r'asm(".pushsection .data\nvalue: .include \"v.s\"\n.popsection");'
        '\nextern "C" __attribute__((visibility("hidden"))) int value;\n#define VALUE value',
        "",
        "echo .long 1 > v.s",
        "echo .long 2 > v.s",
    ),
    "wrapper that lists no system headers": (
        PLAIN,
        "-isystem v1",
        f"{VERSIONS}; " + wrapper('exec c++ "$@" -MMD'),
        f"{TWO} v1/value.h",
    ),
}


def shell(box, script):
    box.call("sh", "-ec", script.replace("HERE", str(box.folder)))


def prepare(box, source, flags, setup):
    box.defaults = ""
    box.write("f.cpp", source.replace("HERE", str(box.folder)) + "\nint f() { return VALUE; }\n")
    flags = flags.replace("HERE", str(box.folder))
    box.spec(f"source = 'f.cpp'\ncall = 'f()'\nreturns = 1\nrounds = 1\nflags = {flags.split()}")
    shell(box, setup)
    if (box.folder / "cxx").exists():
        box.env["CXX"] = str(box.folder / "cxx")


def compiles(box):
    return "compiling" in box.gpubench("run", "s.toml").stderr


def assert_returns_two(box, *flags):
    assert "returned 2" in box.run(*flags, code=3)[""]["reason"]


@pytest.mark.parametrize("name", CHANGES | UNKNOWN)
def test_a_change_that_the_compiler_does_not_list_is_seen(box, name):
    *start, change = (CHANGES | UNKNOWN)[name]
    prepare(box, *start)
    assert compiles(box)
    assert compiles(box) == (name in UNKNOWN)
    shell(box, change)
    assert_returns_two(box)


@pytest.mark.parametrize("change", ["ln -sfn v2 now", "mv v1 old; mv v2 v1"])
def test_a_folder_that_is_swapped_during_the_build_is_not_taken_for_what_was_built(box, change):
    once = f'c++ "$@" || exit; case "$*" in *-shared*) rm armed && {{ {change}; }};; esac; true'
    prepare(box, PLAIN, "-Inow", f"{VERSIONS}; ln -s v1 now; touch armed; {wrapper(once)}")
    assert compiles(box)
    assert_returns_two(box)


def test_a_binary_file_among_the_flags_is_not_read_as_a_list_of_folders(box):
    prepare(box, "", "-DVALUE=1 -DDATA=blob", r"printf '\0 elsewhere ' > blob; mkdir elsewhere")
    assert compiles(box)
    shell(box, "touch elsewhere/f.cpp")
    assert not compiles(box)


def test_only_changed_sees_a_flag_that_a_wrapper_adds(box):
    prepare(box, "", "", "echo -DVALUE=1 > more; " + wrapper('exec c++ $(cat HERE/more) "$@"'))
    box.update()
    assert box.run("--only-changed")[""]["not_timed"]
    shell(box, "echo -DVALUE=2 > more")
    assert_returns_two(box, "--only-changed")


def test_a_wrapper_gets_no_flag_that_its_compiler_lacks(box):
    clang = 'case "$*" in --version) echo clang version 19; exit;; *gnu-unique*) exit 1;; esac'
    prepare(box, "", "-DVALUE=2", wrapper(f'{clang}; exec c++ "$@"'))
    assert_returns_two(box)


@pytest.mark.skipif(NVCC is None, reason="needs nvcc")
def test_a_wrapper_of_nvcc_may_set_the_include_path(box):
    toolkit = Path(NVCC).parents[1]
    shell(box, f"{VERSIONS}; echo v1 > more; mkdir -p cuda/bin; ln -s {toolkit}/include cuda")
    box.write("cuda/bin/nvcc", f'#!/bin/sh\nCPATH=$(cat {box.folder}/more) exec {NVCC} "$@"\n')
    (box.folder / "cuda/bin/nvcc").chmod(0o755)
    box.env["CUDA_HOME"] = str(box.folder / "cuda")
    box.defaults = ""
    box.write("k.cu", f"{PLAIN}\nstatic_assert(VALUE == 1);\n__global__ void k() {{}}\n")
    box.spec("source = 'k.cu'\nkernel = 'k'\ngrid = 1\nblock = 1")
    check = (box.program, "check", "s.toml")
    assert "compiling" in box.call(*check).stderr
    assert "compiling" not in box.call(*check).stderr
    shell(box, "echo v2 > more")
    assert "static assertion failed" in box.call(*check, code=3).stdout
