import json

import pytest

from kg.cli.main import main


@pytest.fixture
def kg(capsys):
    """Runs a command, and returns its exit status, its output and its messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def measured(kg):
    """The rows of `kg eval`, by their first column."""

    def run(*arguments):
        status, output, messages = kg("eval", *arguments, "--format", "json")
        assert status == 0, messages
        return {next(iter(row.values())): row for row in json.loads(output)}

    return run


@pytest.fixture(scope="session")
def solar(pytestconfig):
    return pytestconfig.rootpath / "samples" / "solar-cells"
