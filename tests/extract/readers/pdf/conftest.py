import pytest

from tests.extract.readers.pdf.printing import Printer


@pytest.fixture
def paper(tmp_path):
    return Printer(tmp_path / "paper.pdf")
