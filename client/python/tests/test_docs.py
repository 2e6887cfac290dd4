"""The README and docs/: their SQL and Python run, their links resolve, and quoted source is the real one."""

import functools
import importlib.util
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import pytest

import gsql
from harness import REPOSITORY, Server, has_real_gpu, require

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROMPT = "gsql=> "
# The ports that the pages name, for one server and for shards. Each is replaced by a test server's.
PORT = re.compile(r"\b(?:5433|544\d)\b")


class Block(NamedTuple):
    language: str
    text: str
    line: int

    @property
    def libraries(self) -> set[str]:
        """The GPU libraries that it imports."""
        imports = " ".join(re.findall(r"^import (.*)", self.text, re.MULTILINE))
        return {"cupy", "torch"} & set(re.findall(r"\w+", imports))


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    return [Block(m[1], m[2], text.count("\n", 0, m.start(2))) for m in FENCED.finditer(text)]


def examples_of(page: Path) -> list[Block]:
    """A text block is what the Python before it prints."""
    return [b for b in blocks_of(page) if b.language in ("sql", "python", "text") or PROMPT in b.text]


def for_each(pages: list[Path]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


class Reader:
    """Follows one page from its top, with servers of its own that have the sample tables."""

    def __init__(
        self, page: Path, folder: Path, stop: ExitStack, printed: pytest.CaptureFixture[str]
    ) -> None:
        self._page, self._folder, self._stop, self._printed = page, folder, stop, printed
        self._servers: dict[str, Server] = {}
        self._names: dict[str, Any] = {}
        stop.callback(self._names.clear)

    def port_for(self, named: str = "5433") -> str:
        if named not in self._servers:
            on_gpu = any(re.search(r"_gpu\(", b.text) for b in examples_of(self._page))
            flags = [
                "--device",
                "0" if on_gpu or has_real_gpu() else "none",
                "--import-dir",
                str(self._folder),
            ]
            self._servers[named] = self._stop.enter_context(Server("--sample", *flags))
        return str(self._servers[named].port)

    @functools.cached_property
    def _connection(self) -> gsql.Connection:
        return self._stop.enter_context(gsql.connect())

    def follow(self, blocks: list[Block]) -> None:
        for block in blocks:
            if block.language == "python":
                self._run_python(block)
            elif block.language == "text":
                assert self._printed.readouterr().out == block.text
            elif block.language == "sql":
                # One at a time, as psql sends them.
                for statement in re.split(r";[ \t]*(?:--.*)?\n", block.text):
                    self._connection.execute(statement)
            else:
                self._check_transcript(block.text)

    def _run_python(self, block: Block) -> None:
        source = "\n" * block.line + PORT.sub(lambda named: self.port_for(named[0]), block.text)
        self._printed.readouterr()
        exec(compile(source, self._page, "exec"), self._names)
        if client := self._names.get("client"):
            self._stop.callback(client.close)

    def _check_transcript(self, text: str) -> None:
        query, table = text.split(PROMPT)[1].split(";\n")
        heading, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        cursor = self._connection.execute(query)
        assert [column.name for column in cursor.description or []] == heading
        assert [list(map(str, row)) for row in cursor] == rows


@pytest.fixture
def reader(
    page: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> Iterator[Reader]:
    if "import distributed" in page.read_text():
        require(importlib.util.find_spec("distributed"), "Dask: pip install './client/python[dask]'")
        import distributed

        local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
        on_loopback = functools.partialmethod(distributed.Client.__init__, **local)
        monkeypatch.setattr(distributed.Client, "__init__", on_loopback)
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stop:
        reader = Reader(page, tmp_path, stop, capsys)
        monkeypatch.setenv("PGHOST", "127.0.0.1")
        monkeypatch.setenv("PGPORT", reader.port_for())
        yield reader


def before_libraries(page: Path) -> list[Block]:
    blocks = examples_of(page)
    return blocks[: next((i for i, block in enumerate(blocks) if block.libraries), None)]


@for_each([page for page in PAGES if before_libraries(page)])
def test_examples_run(page: Path, reader: Reader) -> None:
    reader.follow(before_libraries(page))


@for_each([page for page in PAGES if before_libraries(page) != examples_of(page)])
def test_examples_run_with_their_libraries(page: Path, request: pytest.FixtureRequest) -> None:
    blocks = examples_of(page)
    if not has_real_gpu() and any(b.libraries and "_gpu(" in b.text for b in blocks):
        pytest.skip("needs a GPU")
    for library in sorted({name for block in blocks for name in block.libraries}):
        if not os.environ.get("CI"):
            pytest.importorskip(library)
    request.getfixturevalue("reader").follow(blocks)


def links_of(page: Path) -> list[tuple[Path, str]]:
    """Return the file and the anchor of each link within the repository."""
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", page.read_text()))
    targets = (target.partition("#") for target in re.findall(r"\]\((?!https?:)([^)]*)\)", prose))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@for_each(PAGES)
def test_links_resolve(page: Path) -> None:
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), f"{file.name}#{anchor}"


def test_every_page_has_a_link_to_it() -> None:
    linked = {file for page in PAGES for file, _ in links_of(page) if file != page}
    assert set(PAGES[1:]) - linked == set()


def test_the_guide_to_extending_quotes_the_files_that_it_links() -> None:
    page = REPOSITORY / "docs/extending.md"
    sources = [file.read_text() for file, _ in links_of(page) if file.suffix in (".go", ".cuh")]
    quotes = [block.text for block in blocks_of(page) if block.language in ("go", "cpp")]
    assert quotes
    for quote in quotes:
        assert any(" ".join(quote.split()) in " ".join(source.split()) for source in sources), quote
