"""The kernel cache, in processes of its own."""

import os
import py_compile
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

import tilery

SOURCE = Path(tilery.__file__).parents[1]
#: As the command does, spare a short run from searching Numba's objects for garbage.
QUICK_START = "import atexit, gc; gc.set_threshold(100_000); atexit.register(gc.freeze)\n"


def python(code, **environment):
    variables = {**os.environ, "PYTHONPATH": str(SOURCE), **environment}
    done = subprocess.run(
        [sys.executable, "-c", QUICK_START + code], env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_the_main_job_compiles_once_and_says_so(tmp_path):
    job = "from tilery.cli import main; main('patch spectre --size 60x40 -o {}'.split())"
    cold, warm = (
        python(job.format(name), NUMBA_CACHE_DIR=str(tmp_path)) for name in ("a.svg", "b.svg")
    )
    assert ("Compiling" in cold.stderr, warm.stderr) == (True, "")
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()


def test_a_damaged_cache_is_replaced(tmp_path):
    code = (
        "from tilery._runtime.random import draw\n"
        "print(draw(1, 2), len(draw.made().stats.cache_hits))"
    )
    value, _ = python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split()
    for index in tmp_path.rglob("*.nbi"):
        index.write_bytes(index.read_bytes()[:-20])
    for hits in "01":
        assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split() == [value, hits]


def test_editing_a_helper_in_another_file_refreshes_its_callers(tmp_path):
    helper = "from tilery._runtime.jit import helper\n@helper\ndef value(): return {}"
    caller = (
        "from tilery._runtime.jit import kernel\nfrom tilery.one import value\n"
        "@kernel\ndef call(): return value()"
    )
    code = "import tilery; tilery.__path__.append('.'); from tilery.two import call; print(call())"
    Path("two.py").write_text(caller)
    for value in ("1", "22"):
        Path("one.py").write_text(helper.format(value))
        assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout.strip() == value


def test_kernels_run_when_no_cache_folder_is_writable():
    code = (
        "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
        "from tilery._runtime import random; print(random.below(1, 2, 1))"
    )
    assert python(code).stdout.strip() == "0"


#: A kernel that calls a helper and a formula. It prints its result, and whether it was cached.
SAMPLE = """
from tilery._runtime.jit import formula, helper, kernel
@formula
def double(x): return 2 * x
@helper
def more(x): return double(x) + 2
@kernel
def answer(x): return more(x)
"""
CALL = "from sample import answer; print(answer(20), len(answer.made()._cache_hits))"


def test_a_cached_kernel_for_other_types_is_not_run(tmp_path):
    """Two processes that compile it at once may save their versions under one name."""
    Path("sample.py").write_text(SAMPLE)
    code = "from sample import answer as f; print(f(20), f(0.25), len(f.made()._cache_hits))"
    python(code, NUMBA_CACHE_DIR=str(tmp_path))
    for_integers, for_floats = sorted(tmp_path.rglob("sample.answer*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    for hits in "12":
        assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split() == ["42", "2.5", hits]


#: Ways to play a later Numba, which still works but has changed something private.
LATER = """
import inspect, sys, numba
from numba.core import caching, codegen, cpu, dispatcher, event, runtime

def rename(old, *classes):
    for cls in classes:
        for name, method in list(vars(cls).items()):
            method = getattr(method, "fget", method)
            if inspect.isfunction(method):
                code = method.__code__
                method.__code__ = code.replace(
                    co_names=tuple(n + "2" if n == old else n for n in code.co_names)
                )
        if old in vars(cls):
            setattr(cls, old + "2", vars(cls)[old])
            delattr(cls, old)

def replace_load(change):
    load = caching.Cache._load_overload
    caching.Cache.load_overload = lambda self, s, c: (c.refresh(), load(self, s, c))[1]
    caching.Cache._load_overload = change(load)

def fail(*arguments):
    raise TypeError

def drop_option(name):
    delattr(cpu.CPUTargetOptions.__bases__[0], name)
    numba.core.extending._overload_default_jit_options.pop(name, None)

# Numba's own modules take what they need before it goes.
numba.core.registry.cpu_target.target_context.refresh()
"""
#: Each change, and whether the second run finds a cache.
CHANGES = {
    "del caching.FunctionCache": 1,
    "rename('_cache', dispatcher.Dispatcher)": 1,
    "rename('_cache_file', caching.Cache)": 1,
    "rename('_source_stamp', caching.IndexDataCacheFile)": 1,
    "rename('_load_overload', caching.Cache)": 1,
    "rename('load_overload', caching.Cache, caching.NullCache, dispatcher.Dispatcher)": 1,
    "rename('save_overload', caching.Cache, caching.NullCache, dispatcher.Dispatcher)": 1,
    "replace_load(lambda load: lambda self, s, c, more: load(self, s, c))": 1,
    "replace_load(lambda load: lambda self, s, c: [load(self, s, c)])": 1,
    "runtime.rtsys = None": 1,
    "del runtime.rtsys": 1,
    "drop_option('no_cfunc_wrapper'); drop_option('no_cpython_wrapper')": 1,
    "drop_option('forceinline')": 1,
    "del cpu.CPUTargetOptions": 1,
    "del numba.core.event; sys.modules['numba.core.event'] = None": 1,
    "known = event.register; event.register = lambda k, to: known(k.removesuffix('pile'), to)": 1,
    "del numba.core.untyped_passes.WithLifting": 1,
    "rename('_optimize_final_module', codegen.CPUCodeLibrary)": 1,
    "from tilery._runtime import compiler as c; c._HelperLibrary._finalize_final_module = fail": 1,
    "caching.Cache.__init__ = fail": 0,
    "caching.Cache._load_overload = caching.Cache.flush = fail": 0,
    "caching.Cache._save_overload = fail": 0,
}


#: Numba is slow to load, so each change is made in a fork of one process, in a folder of its own.
#: The second import reads from disk what the first saved.
EACH_CHANGE = f"""
import multiprocessing, os, pathlib

def play(change, folder):
    os.chdir(folder)
    for stream, name in [(sys.stdout, "stdout"), (sys.stderr, "stderr")]:
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), stream.fileno())
    exec(change, globals())
    {CALL}
    del sys.modules["sample"]
    {CALL}

for number, change in enumerate({[*CHANGES]}):
    fork = multiprocessing.get_context("fork").Process(target=play, args=(change, str(number)))
    fork.start()
    fork.join()
    pathlib.Path(str(number), "status").write_text(str(fork.exitcode))
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """For each change, the folder that holds its exit status and what it printed."""
    home = tmp_path_factory.mktemp("changes")
    folders = {change: home / str(number) for number, change in enumerate(CHANGES)}
    for folder in folders.values():
        folder.mkdir()
        (folder / "sample.py").write_text(SAMPLE)
    with chdir(home):
        python(LATER + EACH_CHANGE, NUMBA_CACHE_DIR=str(home))
    return folders


@pytest.mark.parametrize("change", CHANGES)
def test_kernels_outlive_a_change_to_numba(change, played):
    found = [(played[change] / name).read_text() for name in ("status", "stdout", "stderr")]
    assert found == ["0", f"42 0\n42 {CHANGES[change]}\n", ""]


def test_a_warm_start_skips_the_compiler_s_imports(tmp_path):
    """This fails if a release of Numba has closed the quick way in."""
    Path("sample.py").write_text(SAMPLE)
    code = f"{CALL}; import sys; print('numba.np.arraymath' in sys.modules)"
    runs = [python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split() for _ in range(2)]
    assert runs == [["42", "0", "True"], ["42", "1", "False"]]


@pytest.mark.parametrize(
    ("name", "suffix", "cached"), [("a.zip", ".py", 1), ("a.whl", ".py", 0), ("a.zip", ".pyc", 0)]
)
def test_the_package_runs_from_a_zip(tmp_path, name, suffix, cached):
    with zipfile.ZipFile(name, "w") as archive:
        for path in SOURCE.glob("tilery/**/*.py"):
            inside = path.relative_to(SOURCE).with_suffix(suffix)
            if suffix == ".pyc":
                path = py_compile.compile(path, "compiled.pyc", f"gone/{path.name}")
            archive.write(path, inside)
    code = (
        "from tilery._runtime import random as r\n"
        f"print({name!r} in r.__file__, r.below(1, 2, 1), len(r.below.made().stats.cache_hits))"
    )
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path))
    runs = [python(code, PYTHONPATH=str(tmp_path / name), **home).stdout for _ in range(2)]
    assert runs == ["True 0 0\n", f"True 0 {cached}\n"]


def test_numba_s_own_cache_serves_where_the_loader_has_no_source(tmp_path):
    Path("sample.py").write_text(SAMPLE)
    code = (
        f"import importlib.machinery as m; m.SourceFileLoader.get_source = lambda *_: None\n{CALL}"
    )
    runs = [python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout for _ in range(2)]
    assert runs == ["42 0\n", "42 1\n"]


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from tilery.cli import main; main({}, standalone_mode=False)\n"
        "print(sorted({{'numpy', 'numba', 'scipy', 'shapely', 'PIL'}} & sys.modules.keys()))"
    )
    assert python(code.format(["--help"])).stdout.endswith("[]\n")
    assert python(code.format(["patch", "--help"])).stdout.endswith("['numpy']\n")


@pytest.mark.parametrize("command", ["wang tile 5", "region 3x2m", "wang fill --help"])
def test_a_job_that_needs_no_kernel_does_not_load_numba(command):
    code = (
        f"import sys; from tilery.cli import main; main({command.split()}, standalone_mode=False)\n"
        "print('numba' in sys.modules)"
    )
    assert python(code).stdout.endswith("False\n")


def test_a_command_loads_no_library_that_it_has_no_use_for():
    code = "import sys; from tilery.cli import main; main('wang tile 5'.split(), standalone_mode=0)"
    loaded = python(f"{code}; print(*sys.modules)").stdout.split()
    assert "numpy" in loaded and {"numba", "scipy", "shapely"}.isdisjoint(loaded)


def test_a_helper_is_compiled_once_for_any_constant_and_gets_no_machine_code(tmp_path):
    """This fails if a release of Numba has closed the quick way to compile."""
    Path("sample.py").write_text(SAMPLE + "@kernel\ndef constants(): return more(1) + more(2)")
    code = (
        "from sample import constants, more; print(constants())\n"
        "print(*(type(one.library).__name__ for one in more.made().overloads.values()))"
    )
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split() == ["10", "_HelperLibrary"]
