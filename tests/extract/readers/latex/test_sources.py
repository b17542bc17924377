import gzip
import io
import tarfile
import zipfile

import pytest

from kg.extract.readers import read_document
from kg.extract.readers.latex import archives
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.sketches import latex_float, latex_source, paths

TABLE = latex_float(r"Model & F1 \\ \hline" "\n% A comment.\n" r"\ours\ Müller & 70.1")
READ = {"70.1": (("Ant Müller",), ("F1",))}
PROJECT = {
    "main.tex": latex_source(r"\input{parts/results}", r"\usepackage{names}"),
    "names.sty": r"\newcommand{\ours}{Ant}",
    "parts/results.tex": r"\section{Results}\input parts/table.tex",
    "parts/table.tex": TABLE,
}
ONE_FILE = latex_source(TABLE, PROJECT["names.sty"])


def write_folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return path


def write_tar(path, files, mode="w:gz"):
    with tarfile.open(path, mode) as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"paper/{name}", text)
    return path


@pytest.mark.parametrize(
    "write",
    [
        write_folder,
        lambda path, files: write_folder(path, files) / "main.tex",
        write_tar,
        lambda path, files: write_tar(path, files, "w"),
        write_zip,
    ],
)
def test_a_project_reads_the_same_however_it_is_packed(tmp_path, write):
    document = read_document(write(tmp_path / "2101.00001v2", PROJECT))
    assert paths(document.tables[0]) == READ
    assert document.warnings == ()


@pytest.mark.parametrize(
    "data",
    [
        ONE_FILE.encode("utf-8-sig"),
        ONE_FILE.encode("utf-16"),
        ONE_FILE.encode("cp1252"),
        ONE_FILE.replace("\n", "\r\n").encode(),
        ONE_FILE.replace("\n", "\r").encode(),
        ONE_FILE.replace("ü", "u\u0308").encode(),
        gzip.compress(ONE_FILE.encode(), mtime=0),
    ],
    ids=["bom", "utf-16", "cp1252", "crlf", "cr", "nfd", "gzip"],
)
def test_encodings_and_line_ends(tmp_path, data):
    (tmp_path / "PAPER.TEX").write_bytes(data)
    assert paths(read_document(tmp_path / "PAPER.TEX").tables[0]) == READ


@pytest.mark.parametrize("name", ["../outside", "ABSOLUTE", "link"])
def test_nothing_outside_the_folder_is_read(tmp_path, name):
    outside = write_folder(tmp_path, {"outside.tex": TABLE}) / "outside.tex"
    name = name.replace("ABSOLUTE", str(outside))
    folder = write_folder(tmp_path / "paper", {"main.tex": latex_source(rf"\input{{{name}}}")})
    (folder / "link.tex").symlink_to(outside)
    document = read_document(folder)
    assert document.tables == ()
    assert document.warnings == (f"The input {name} is not among the paper's files.",)


def test_an_archive_is_never_unpacked(tmp_path):
    (tmp_path / "in").mkdir()
    path = write_tar(tmp_path / "in" / "paper.tgz", PROJECT | {"../stray.tex": "Stray."})
    assert len(read_document(path).tables) == 1
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def test_a_file_that_inputs_itself_is_read_once(tmp_path):
    write_folder(tmp_path, PROJECT | {"parts/table.tex": TABLE + r"\input{parts/table}"})
    document = read_document(tmp_path)
    assert len(document.tables) == 1
    assert "includes itself" in document.warnings[0]


def test_of_a_paper_and_its_letter_the_paper_is_read(tmp_path):
    document = read_document(write_folder(tmp_path, PROJECT | {"a.tex": latex_source("Dear all")}))
    assert document.warnings == ("Read main.tex, and not a.tex.",)


def test_damaged_and_empty_archives(tmp_path):
    path = write_tar(tmp_path / "paper.tar.gz", PROJECT)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UnreadablePaperError, match="damaged or cut short"):
        read_document(path)
    with pytest.raises(UnreadablePaperError, match=r"holds no \.tex file"):
        read_document(write_zip(tmp_path / "notes.zip", {"notes.txt": "Nothing."}))


def test_a_zip_whose_names_are_not_the_utf8_that_it_claims_is_damaged(tmp_path):
    path = write_zip(tmp_path / "paper.zip", {"é.tex": ONE_FILE})
    path.write_bytes(path.read_bytes().replace("é.tex".encode(), b"\xa5\xa5.tex"))
    with pytest.raises(UnreadablePaperError, match="damaged or cut short"):
        read_document(path)


def test_a_tar_header_with_an_absurd_length_is_damaged(tmp_path):
    record = b"9" * 30 + b" path=main.tex\n"
    header = tarfile.TarInfo("x")
    header.type, header.size = tarfile.XHDTYPE, len(record)
    (tmp_path / "paper.tar").write_bytes(header.tobuf() + record + bytes(4096))
    with pytest.raises(UnreadablePaperError, match="damaged or cut short"):
        read_document(tmp_path / "paper.tar")


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_SOURCE_BYTES", "MAX_UNPACKED_BYTES"])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 2)
    with pytest.raises(UnreadablePaperError, match="holds more than"):
        read_document(write_tar(tmp_path / "paper.tgz", PROJECT))
