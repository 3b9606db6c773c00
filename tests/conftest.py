import os

import pytest

pytest.register_assert_rewrite("support")

from support.program import PROGRAM  # noqa: E402

os.environ["LUMAT_LIBRARY"] = str(PROGRAM.with_name("liblumat.so"))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
