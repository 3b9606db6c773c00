import os

import pytest

pytest.register_assert_rewrite("support")

from support.program import PROGRAM, SANITIZED_PYTHON  # noqa: E402

os.environ["LUMAT_LIBRARY"] = str(PROGRAM.with_name("liblumat.so"))


@pytest.fixture(autouse=True, scope="session")
def programs_start_without_pythons_sanitizer_settings():
    for name in SANITIZED_PYTHON:
        del os.environ[name]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("LUMAT_FAIL_SKIPS") == "1" and reporter and reporter.stats.get("skipped"):
        reporter.write_line(
            "\nLUMAT_FAIL_SKIPS is set, so the skipped tests fail this run.", red=True
        )
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
