"""Records what each test of pytest or unittest did. `records.rs` describes the format.

`sitecustomize.py` runs this file and provides FOLDER. No error in here may reach the runner.
"""
import functools
import json
import os
import sys
import time

# A run that starts while another is under way was started by a test, and is not recorded.
current = None


def harmless(function):
    @functools.wraps(function)
    def call(*arguments, **keywords):
        try:
            return function(*arguments, **keywords)
        except Exception:
            return None

    return call


class Record:
    def __init__(self, runner):
        global current
        name = "%020d-%d.json" % (time.time() * 1e6, os.getpid())
        self.path = os.path.join(FOLDER, name)
        self.process = os.getpid()
        self.fields = {"runner": runner, "folder": os.getcwd()}
        self.hidden = {}
        self.write("loading")
        # The processes that tests start get the environment that they would have without pota.
        with open(os.path.join(FOLDER, "variables"), encoding="utf-8") as file:
            for variable, added in json.load(file).items():
                value = os.environ.get(variable, "")
                before, found, after = value.partition(added)
                if found:
                    self.hidden[variable] = value
                    os.environ[variable] = before + after[1:]
                    if value == added:
                        del os.environ[variable]
        current = self

    @harmless
    def write(self, state, **fields):
        if os.getpid() == self.process:
            with open(self.path, "w", encoding="utf-8", errors="replace") as file:
                file.write(json.dumps(dict(self.fields, state=state, **fields), ensure_ascii=False))

    def close(self):
        global current
        current = None
        os.environ.update(self.hidden)


def entry(file, titles, status, is_load_error=False):
    name = titles[-1].split("[")[0] if titles else os.path.basename(file)
    return dict(file=file, titles=titles, name=name, status=status, is_load_error=is_load_error)


class PytestPlugin:
    def __init__(self, config):
        self.config = config
        self.record = None
        self.session = None
        self.statuses = {}
        self.uncollected = {}
        self.has_quit = False

    def pytest_load_initial_conftests(self, args):
        if current is None and not {"--version", "-V", "--help", "-h"} & set(args):
            self.record = harmless(Record)("pytest")
            if self.record:
                self.config.add_cleanup(harmless(self.finish))

    def pytest_sessionstart(self, session):
        self.session = session
        if self.record:
            self.record.write("running")

    def pytest_collectreport(self, report):
        if not report.passed:
            self.uncollected[report.nodeid] = "failed" if report.failed else "skipped"

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(report, "context")
        if report.outcome == "rerun":
            self.statuses.pop(report.nodeid, None)
        elif report.failed or self.statuses.get(report.nodeid) == "failed":
            self.statuses[report.nodeid] = "failed"
        elif not is_subtest and (report.skipped or report.when == "call"):
            is_expected_to_fail = report.skipped and hasattr(report, "wasxfail")
            self.statuses[report.nodeid] = "xfailed" if is_expected_to_fail else report.outcome

    def pytest_keyboard_interrupt(self):
        self.has_quit = True

    def finish(self):
        self.record.close()
        if self.session is None:
            return
        root = str(getattr(self.config, "rootpath", None) or self.config.rootdir)
        tests = []
        for statuses in (self.uncollected, self.statuses):
            for node, status in statuses.items():
                place, bracket, parameters = node.partition("[") if "::" in node else (node, "", "")
                file, *titles = place.split("::")
                if titles:
                    titles[-1] += bracket + parameters
                is_load_error = statuses is self.uncollected and status == "failed"
                tests.append(entry(os.path.join(root, file), titles, status, is_load_error))
        status = int(self.session.exitstatus)
        if len(self.statuses) >= self.session.testscollected and status != 2 and not self.has_quit:
            state = "complete"
        elif self.has_quit and len(self.statuses) < max(self.session.testscollected, 1):
            state = "running"
        else:
            state = "stopped"
        # 3 is an internal error, and 4 is a mistake on the command line.
        self.record.write(state, tests=tests, has_other_failure=status in (3, 4))


def attach_to_pytest(module):
    initialize = module.Config.__init__

    @functools.wraps(initialize)
    def __init__(self, *arguments, **keywords):
        initialize(self, *arguments, **keywords)
        if current is None:
            harmless(self.pluginmanager.register)(PytestPlugin(self), "pota")

    module.Config.__init__ = __init__


def describe(test):
    """The file and the titles of one of unittest's tests."""
    module = type(test).__module__
    name = test.id()
    file = getattr(sys.modules.get(module), "__file__", None)
    if module == "unittest.loader":
        return None, (test._testMethodName,)
    if not file or not name.startswith(module + ".") or module.startswith("unittest."):
        return None, (name,)
    return os.path.abspath(file), tuple(name[len(module) + 1 :].split(".", 1))


def tests_in(suite):
    # Iterating over a suite of another kind could use it up.
    members = getattr(suite, "_tests", None)
    if not isinstance(members, list):
        return [describe(suite)] if hasattr(suite, "id") else []
    return [test for member in members for test in tests_in(member)]


class UnittestRun:
    def __init__(self, runner, suite):
        self.planned = tests_in(suite)
        self.statuses = {}
        self.result = None
        self.record = Record("unittest")
        self.record.write("running")
        make_result = runner._makeResult

        def make_watched_result():
            del runner._makeResult
            self.result = make_result()
            start_test = self.result.startTest

            def start_watched_test(test):
                harmless(self.note)(test, "passed")
                return start_test(test)

            self.result.startTest = start_watched_test
            return self.result

        runner._makeResult = make_watched_result

    def note(self, test, status):
        self.statuses[describe(test)] = status

    def finish(self):
        self.record.close()
        result = self.result
        del result.startTest
        load_errors = set()
        for test, _ in result.skipped:
            if type(test).__name__ not in ("_SubTest", "_ErrorHolder"):
                self.note(test, "skipped")
        for test, _ in result.expectedFailures:
            self.note(test, "xfailed")
        for test in [test for test, _ in result.failures + result.errors] + result.unexpectedSuccesses:
            # A subtest counts for the test that it is in.
            self.note(getattr(test, "test_case", test), "failed")
            if type(test).__name__ in ("_FailedTest", "_ErrorHolder"):
                load_errors.add(describe(test))
        missing = [test for test in self.planned if test not in self.statuses]
        has_failed_set_up = any(type(test).__name__ == "_ErrorHolder" for test, _ in result.errors)
        if not result.shouldStop and not has_failed_set_up:
            # The set-up of their class or module skipped them.
            self.statuses.update((test, "skipped") for test in missing)
        tests = [
            entry(file, list(titles), status, (file, titles) in load_errors)
            for (file, titles), status in self.statuses.items()
        ]
        self.record.write("stopped" if result.shouldStop and missing else "complete", tests=tests)


def attach_to_unittest(unittest):
    program, runner = unittest.TestProgram, unittest.TextTestRunner
    make_parsers, run_tests, run = program._initArgParsers, program.runTests, runner.run
    loading = {}

    # A test file can end the process while it is being imported, before any runner exists.
    def _initArgParsers(self):
        if current is None and type(self) is program:
            loading[id(self)] = harmless(Record)("unittest")
        return make_parsers(self)

    def runTests(self):
        record = loading.pop(id(self), None)
        if record:
            record.close()
            harmless(os.remove)(record.path)
        return run_tests(self)

    @functools.wraps(run)
    def watched_run(self, test):
        watched = harmless(UnittestRun)(self, test) if current is None else None
        result = run(self, test)
        if watched:
            try:
                watched.finish()
            except Exception:
                watched.record.write("stopped")
        return result

    program._initArgParsers, program.runTests, runner.run = _initArgParsers, runTests, watched_run


def attach(module):
    if module.__name__ == "unittest":
        attach_to_unittest(module)
    else:
        attach_to_pytest(module)
