import csv
import io
import json
import sys
import zipfile

import openpyxl
import pytest
import yaml

from webwitness import InputError, Task, read_tasks

ROWS = [
    {"id": "007", "instruction": 'Find the café\'s "best" fare, then; stop.', "url": "a.example", "steps": 4},
    {"id": "Site--2 b", "instruction": "Two\nlines", "url": "https://b.example/", "steps": 12},
]
CLEAN = [Task.from_json(row) for row in ROWS]


def read(tmp_path, name, content, **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_tasks(path, **options)


def table(separator=",", header=tuple(ROWS[0]), end="\n", **options):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, **options)
    writer.writerows([header, *(row.values() for row in ROWS)])
    return text.getvalue()


def workbook(*sheets, edit=lambda book: None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    edit(book)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def zeros_by_format(book):
    book.active["A2"] = 7
    book.active["A2"].number_format = "000"


GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
SAVED = {
    "commas": ("t.csv", table()),
    "semicolons": ("t.csv", table(";")),
    "tabs": ("t.tsv", table("\t")),
    "tabs called csv": ("t.csv", table("\t")),
    "bars": ("t.txt", table("|")),
    "Excel's sep line": ("t.csv", "sep=;\r\n" + table(";", end="\r\n")),
    "old Mac line ends": ("t.csv", table().replace("\n", "\r")),
    "all quoted": ("t.csv", table(quoting=csv.QUOTE_ALL)),
    "a mark": ("t.csv", table().encode("utf-8-sig")),
    "UTF-16": ("t.txt", table("\t").encode("utf-16")),
    "UTF-16 without a mark": ("t.csv", table().encode("utf-16-be")),
    "header in words": ("T.CSV", table(header=(" Task ID", "TASK ", "Start URL", "Steps"))),
    "title and empty rows": ("t.csv", 'Our "new" tasks, May\n,,,\n\n' + table() + ",,,\n \n# the end\n"),
    "two files joined": ("t.csv", table().replace("\nSite", "\nid,instruction,url,steps\nSite")),
    "zeros kept by a formula": ("t.csv", table().replace("007", '="007"')),
    "row numbers": ("t.csv", "," + table().replace("\n007", "\n0,007").replace("\nSite", "\n1,Site")),
    "a fenced table": ("t.csv", f"```csv\n{table()}```\n"),
    "a workbook": ("t.xlsx", workbook(GRID)),
    "a later sheet, below a title": ("t.xlsx", workbook([["Read me"]], [["Tasks"], [], *GRID])),
    "zeros kept by a format": ("t.xlsx", workbook(GRID, edit=zeros_by_format)),
    "YAML": ("t.yaml", yaml.safe_dump(ROWS).replace("'007'", "007")),
    "YAML documents": ("t.yml", yaml.safe_dump_all(ROWS)),
    "JSON Lines called json": ("t.json", LINES),
    "JSON called jsonl": ("t.jsonl", json.dumps(ROWS, indent=1)),
    "no extension": ("tasks", LINES),
    "keys in capitals": ("t.json", json.dumps(ROWS).replace('"id"', '"ID"').replace('"url"', '"URL"')),
    "keyed by id": ("t.json", json.dumps({r["id"]: {k: r[k] for k in r if k != "id"} for r in ROWS})),
    "a wrapper": ("t.json", json.dumps({"description": "Ours", "data": ROWS})),
    "fenced JSON": ("t.json", f"```json\n{json.dumps(ROWS)}\n```"),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_a_list_is_saved_it_gives_the_clean_files_tasks(tmp_path, way):
    assert read(tmp_path, *SAVED[way]) == CLEAN


def test_the_benchmarks_own_field_names_are_understood(tmp_path):
    mind2web = {"task_id": "a1", "confirmed_task": "Go.", "website": "x.org", "reference_length": "3"}
    voyager = {"web_name": "X Y", "id": "X Y--0", "ques": "Go.", "web": "x.org"}
    assert read(tmp_path, "t.json", json.dumps([mind2web, voyager])) == [
        Task("a1", "Go.", "x.org", extra={"reference_length": 3}),
        Task("X Y--0", "Go.", "x.org", extra={"web_name": "X Y"}),
    ]


def test_a_second_name_for_a_field_stays_a_field_of_the_user(tmp_path):
    (task,) = read(tmp_path, "t.csv", "site,id,description,url,task\nShop,1,Old,x.org,Go.")
    assert task == Task("1", "Go.", "x.org", extra={"site": "Shop", "description": "Old"})


def test_cells_hold_scripts_sizes_and_numbers_but_never_lose_a_digit(tmp_path):
    text = (
        'id;task;url;script;viewport;n;zip;v;ok\n1.10;42;x.org;[{"type": "back"}];Mobile;3.0;01234;1.10;TRUE'
    )
    extra = {"n": 3, "zip": "01234", "v": "1.10", "ok": True}
    assert read(tmp_path, "t.csv", text) == [
        Task("1.10", "42", "x.org", script=({"type": "back"},), viewport=(412, 915), extra=extra)
    ]


def test_a_hash_sign_opens_a_comment_only_where_no_value_could_begin_so(tmp_path):
    by_id = read(tmp_path, "t.csv", "id,task,url\n# 1,Old.,x.org\n#2,Go.,x.org\n#end")
    by_text = read(tmp_path, "t.csv", "task,id,url\n# Fares,1,x.org\n# end")
    assert [(task.id, task.instruction) for task in by_id + by_text] == [("#2", "Go."), ("1", "# Fares")]


def test_a_quote_inside_a_cell_stays_in_the_text(tmp_path):
    (task,) = read(tmp_path, "t.csv", 'id, task, url\n1, Show "Dune" on a 27" screen, "x.org"\n')
    assert (task.instruction, task.url) == ('Show "Dune" on a 27" screen', "x.org")


def test_yaml_keeps_what_was_typed_and_shares_defaults(tmp_path):
    text = """
    defaults: &site {url: x.org, country: no, at: 12:30}
    tasks:
      - <<: *site
        id: 1.10
        instruction: 1984
        script: [{type: type, text: 090}, {type: wait, seconds: 0.50}, {type: finish, answer: 412}]
    """
    script = (
        {"type": "type", "text": "090"},
        {"type": "wait", "seconds": 0.5},
        {"type": "finish", "answer": "412"},
    )
    extra = {"country": "no", "at": "12:30"}
    assert read(tmp_path, "t.yaml", text) == [Task("1.10", "1984", "x.org", script=script, extra=extra)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Find the fare.\r\n", {"url": "x.org"}),
        ("---\nURL: x.org\n---\nFind the fare.", {"url": "other.org"}),
    ],
)
def test_a_markdown_file_is_one_task(tmp_path, text, options):
    (task,) = read(tmp_path, "fare.md", text, **options)
    assert (task, task.folder) == (Task("fare", "Find the fare.", "x.org"), tmp_path)


def test_a_sheet_left_out_is_announced(tmp_path, caplog):
    read(tmp_path, "t.xlsx", workbook(GRID, GRID))
    assert "read the sheet 'Sheet', and not 'Sheet1'" in caplog.text


@pytest.mark.parametrize(("word", "page"), [("Győr", "cp1250"), ("café", "cp1252"), ("東京", "shift_jis")])
def test_a_code_page_is_refused_with_how_to_save_it(tmp_path, word, page):
    with pytest.raises(InputError, match=r"line 2 .* code page .* save it as UTF-8"):
        read(tmp_path, "t.csv", f"id,instruction,url\n1,Go to {word} now,x.org".encode(page))


@pytest.mark.parametrize("written", ["1E+01", "1.00E+01", "1,0e1", "10.00", "10,0", "100e-1"])
def test_a_count_is_read_as_spreadsheets_write_it(tmp_path, written):
    (task,) = read(tmp_path, "t.csv", f"id;instruction;url;max_steps\n1;Go.;x.org;{written}")
    assert task.extra == {"max_steps": 10}


@pytest.mark.parametrize("written", ["1.000", "1,000", "1.5", "1E-01", "1E+99"])
def test_a_count_that_is_unclear_or_not_whole_is_refused(tmp_path, written):
    with pytest.raises(InputError, match="max_steps: must be a whole number"):
        read(tmp_path, "t.csv", f"id;instruction;url;max_steps\n1;Go.;x.org;{written}")


def packed(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


HEAD = "id,task,url\n"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))
REFUSED = {
    "no header row names the columns id, instruction, url": ("t.csv", "1,Go.,x.org\n"),
    "line 1: the column 'url' is missing from the header (id, task)": ("t.csv", "id;task\n1;Go.\n"),
    "missing from the header (id, ta\\nx, url)": ("t.csv", 'id,"ta\nx",url\n'),
    "the column 'url' appears twice": ("t.csv", "id,task,url,url\n"),
    "'id' and 'ID' name the same field": ("t.json", '[{"id": 1, "ID": 2}]'),
    "line 2: column 4 has a value and no header": ("t.csv", HEAD + "1,Go, then stop.,x.org\n"),
    "line 2: a quote opens a cell and does not close it": ("t.csv", HEAD + '1,"Go,x.org\n2,"Stop",x.org\n'),
    "line 3: 'instruction' is empty": ("t.csv", HEAD + "1,Go.,x.org\nTotal,,\n"),
    "line 3: id '1' repeats the id of line 2": ("t.csv", HEAD + "1,Go.,x.org\n1,Go.,x.org\n"),
    "url: the cell holds the error #N/A": ("t.csv", HEAD + "1,Go.,#N/A\n"),
    "script: not valid JSON": ("t.csv", "id,task,url,script\n1,Go.,x.org,[{'type': 'back'}]"),
    "reference_length: must be a whole number": ("t.csv", "id,task,url,reference_length\n1,Go.,x.org,few"),
    "holds no tasks": ("t.csv", HEAD),
    "line 2 is not valid UTF-8": ("t.csv", (HEAD + "1,Найти цену,x.org").encode("cp1251")),
    "save it as UTF-8": ("t.csv", (HEAD + "1,Café,x.org").encode("mac-roman")),
    ".xls files are not read; save the list as .xlsx": ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1"),
    "put the whole cell in quotes": ("t.csv", HEAD + '1,"Dune" tickets,x.org\n'),
    "not an Excel workbook": ("t.xlsx", packed(content="")),
    "the workbook is damaged": ("t.xlsx", workbook(GRID)[:-100]),
    "row 2: url: the cell holds a formula that was never computed": (
        "t.xlsx",
        workbook([GRID[0], [1, "a", "=A1"]]),
    ),
    "the limit is 64 MB unpacked": ("t.xlsx", packed(**{"xl/workbook.xml": " " * 65 * 2**20})),
    "line 1, column 1: JSON has no comments": ("t.json", "// tasks\n[]"),
    "JSON has no NaN": ("t.json", '[{"id": NaN}]'),
    "the id must be text or a whole number": ("t.json", '{"id": 1.5, "task": "Go.", "url": "x.org"}'),
    "nested too deeply: the limit is 100": ("t.json", "[" * 5000 + "]" * 5000),
    "nested too deeply": ("t.yaml", "- " * 50_000 + "x"),
    "line 1: nested too deeply": ("t.yaml", "&a [*a]"),
    "with its aliases it holds over": ("t.yaml", ALIASES),
    "line 2: the key 'id' appears twice": ("t.yaml", "id: 1\nid: 2"),
    "indented with a tab": ("t.yaml", "tasks:\n\t- id: 1"),
    "the YAML tag": ("t.yaml", "id: !!python/name:os.sep ''"),
    "line 1: YAML would drop the text from the # on": ("t.yaml", "task: Café flight #88"),
    "give it with --url": ("t.md", "Find the fare."),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_list_that_cannot_be_read_gets_one_line_with_the_cause(tmp_path, cause):
    with pytest.raises(InputError) as error:
        read(tmp_path, *REFUSED[cause])
    assert str(error.value).startswith(str(tmp_path))
    assert cause in str(error.value)
    assert "\n" not in str(error.value)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.json").open("wb") as file:
        file.truncate(2**26 + 1)
    with pytest.raises(InputError, match="the limit for such a file is 64 MB"):
        read_tasks(tmp_path / "t.json")


def test_a_dataset_is_read_by_its_split(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    pytest.importorskip("datasets")
    folder = tmp_path / "set"
    folder.mkdir()
    script = [{"type": "navigate", "url": "/a"}, {"type": "finish", "answer": "No."}]
    (folder / "train.jsonl").write_text(json.dumps({**ROWS[0], "script": script}))
    (folder / "test.jsonl").write_text(LINES)
    assert read_tasks(f"hf:{folder}", split="test") == read_tasks(f"hf:{folder}:test") == CLEAN
    assert read_tasks(f"hf:{folder}:train")[0].script == tuple(script)
    with pytest.raises(InputError, match="has several splits; choose one of train, test"):
        read_tasks(f"hf:{folder}")


@pytest.mark.parametrize("way", ["card", "link", "page"])
def test_a_dataset_reads_no_file_outside_it(tmp_path, monkeypatch, way):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    pytest.importorskip("datasets")
    (folder := tmp_path / "set").mkdir()
    (private := tmp_path / "private.jsonl").write_text(LINES)
    if way == "card":
        card = "---\nconfigs:\n- config_name: default\n  data_files: ../private.jsonl\n---\n"
        (folder / "README.md").write_text(card)
    elif way == "link":
        (folder / "test.jsonl").symlink_to(private)
    else:
        (folder / "test.jsonl").write_text(json.dumps({"id": "a", "task": "Go.", "url": private.as_uri()}))
    with pytest.raises(InputError, match="lies outside"):
        read_tasks(f"hf:{folder}")


def test_without_the_extra_a_dataset_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(InputError, match=r"pip install .*\[hf\]"):
        read_tasks("hf:owner/name")
