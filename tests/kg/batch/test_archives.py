import gzip
import io
import os
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.batch import archives
from kg.batch.inputs import find_inputs
from kg.batch.papers import Failure, PaperFile, PaperFiles
from kg.batch.scratch import scratch_folder
from tests.kg.batch.stand_in import latex
from tests.made_up import QUICK

PDF = b"%PDF-1.4 "
TEX = latex("A project").encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def opened(name, content):
    """Each paper's bytes, or each failure's cause."""
    Path(name).write_bytes(content)
    found = {}
    with scratch_folder() as scratch:
        for item in PaperFiles(find_inputs([name]), scratch, None, False, ()):
            if isinstance(item, PaperFile):
                assert item.path.resolve().is_relative_to(scratch) or item.path.name == name
                found[item.source] = item.path.read_bytes()
            elif isinstance(item, Failure):
                found[item.source] = item.cause
    return found


@pytest.mark.parametrize("mode", ["zip", "w", "w:gz", "w:bz2", "w:xz"])
def test_an_archive_is_read_like_its_folder(mode):
    members = {"c/é 1.PDF": PDF, "c/d/2.tex": TEX, "__MACOSX/._1.pdf": b"x", "c/read.me": b"x"}
    found = opened("all", zipped(members) if mode == "zip" else tarred(members, mode))
    assert found == {"all/c/d/2.tex": TEX, "all/c/é 1.PDF": PDF}


@pytest.mark.parametrize("name", ["c.tar.bz2", "c.TAR.XZ", "c.tbz2"])
def test_archives_are_found_in_folders(name):
    Path("in").mkdir()
    Path("in", name).write_bytes(b"")
    assert [item.source for item in find_inputs(["in"])] == [f"in/{name}"]


def test_a_project_with_unused_figures_is_one_paper():
    content = tarred({"main.tex": TEX, "main.bbl": b"", "old-figure.pdf": PDF})
    assert opened("paper.tar.gz", content) == {"paper.tar.gz": content}


def test_loose_sources_beside_pdfs_are_papers_of_their_own():
    assert len(opened("a.zip", zipped({"a.tex": TEX, "b.tex": TEX + b" ", "c.pdf": PDF}))) == 3


def test_arxivs_bulk_layout():
    inner = {"1603/1.gz": gzip.compress(TEX), "1603/2.gz": tarred({"a.tex": TEX})}
    found = opened("src.tar", tarred({**inner, "1603/3.pdf.gz": gzip.compress(PDF)}, "w"))
    expected = {f"src.tar/{name}": content for name, content in inner.items()}
    assert found == {**expected, "src.tar/1603/3.pdf.gz/3.pdf": PDF}


def test_names_and_links_lead_nowhere_else(tmp_path):
    outside = tmp_path / "outside.pdf"
    members = {"../../up.pdf": PDF, str(outside): PDF, "link.pdf": str(tmp_path / "a.tar")}
    found = opened("a.tar", tarred({**members, "door": str(tmp_path), "door/in.pdf": PDF}))
    assert sorted(Path(name).name for name in found) == ["in.pdf", "outside.pdf", "up.pdf"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.tar"]


def test_members_of_one_name_are_all_read():
    found = opened("a.tar", tarred({"a.pdf": PDF, "./a.pdf": PDF * 2, "a.pdf/b.pdf": PDF * 3}))
    assert sorted(found.values()) == [PDF, PDF * 2, PDF * 3]


@pytest.mark.parametrize("length", [1024, 1100, 2000])
def test_what_precedes_a_cut_is_read(length):
    found = opened("a.tar", tarred({"1.pdf": PDF, "2.pdf": PDF * 200}, "w")[:length])
    assert found.pop("a.tar").startswith("the archive is damaged or cut short")
    assert found == {"a.tar/1.pdf": PDF}


def test_a_damaged_member_of_a_zip_costs_only_itself():
    content = bytearray(zipped({"1.pdf": PDF * 50, "2.pdf": PDF}))
    content[40] ^= 0xFF
    found = opened("a.zip", bytes(content))
    assert "1.pdf" in found.pop("a.zip")
    assert found == {"a.zip/2.pdf": PDF}


def test_expansion_is_limited_across_nesting(monkeypatch):
    monkeypatch.setattr(archives, "FREE_ARCHIVE_BYTES", 1_000_000)
    inner = zipped({"a.pdf": bytes(600_000)})
    found = opened("a.zip", zipped({"1.zip": inner, "2.zip": inner}))
    assert found["a.zip/1.zip/a.pdf"] == bytes(600_000)
    assert "unpacks to more than the limit" in found["a.zip/2.zip"]


def test_nesting_is_limited():
    content = PDF
    for name in ("a.pdf", "3.zip", "2.zip", "1.zip"):
        content = zipped({name: content})
    assert opened("0.zip", content) == {
        "0.zip/1.zip/2.zip/3.zip": "archives are nested more than 3 deep"
    }


def test_a_huge_header_is_not_read_into_memory():
    header = tarfile.TarInfo("x")
    header.type, header.size = tarfile.XHDTYPE, 8_000_000_000
    assert "too long" in opened("a.tar", header.tobuf(tarfile.GNU_FORMAT) + bytes(4096))["a.tar"]


def test_an_archive_without_papers_says_so():
    assert opened("a.zip", zipped({"a.csv": b"1"})) == {"a.zip": "the archive holds no papers"}


@QUICK
@given(st.sampled_from([zipped, tarred]), st.integers(0, 9999), st.integers(0, 255))
def test_any_damage_is_reported_or_harmless(pack, place, byte):
    content = bytearray(pack({"1.pdf": PDF, "2.pdf": PDF * 2}))
    content[place % len(content)] = byte
    found = opened("a", bytes(content))
    assert "a" in found or sorted(found.values()) == [PDF, PDF * 2]


def test_the_scratch_of_a_killed_run_is_removed():
    with scratch_folder() as mine:
        dead = mine.with_name(mine.name.replace(f"-{os.getpid()}-", "-99999999-"))
        dead.mkdir()
        with scratch_folder():
            assert mine.exists()
            assert not dead.exists()
