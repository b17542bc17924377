"""TEI in the shapes that GROBID's versions write, for a paper whose results are made up."""

ROWS = """<row><cell>Model</cell><cell>EM</cell><cell>F1</cell></row>
<row><cell>Ant</cell><cell>70.1</cell><cell>71.2</cell></row>
<row><cell>Bee</cell><cell>72.3</cell><cell>73.4</cell></row>"""

TABLES = {
    "structured": ROWS,
    "flat": "Model \nEM \nF1 \nAnt \n70.1 \n71.2 \nBee 72.3 73.4 \n",
    "fused": """<row><cell>Model</cell><cell cols="2">EM F1</cell></row>
        <row><cell>Ant</cell><cell cols="2">70.1 71.2</cell></row>
        <row><cell cols="3">Bee 72.3 73.4</cell></row>""",
    "ragged": ROWS.replace("<cell>73.4</cell>", "<cell>73.4</cell><cell/><cell/>"),
    "rows in a cell": """<row><cell>Model</cell><cell>EM</cell><cell>F1</cell></row>
        <row><cell cols="3">Ant 70.1 71.2 Bee 72.3 73.4</cell></row>""",
}


def figure(content=ROWS, caption="Test results.", number=1, coords=""):
    place = f' coords="{coords}"' if coords else ""
    return f"""<figure type="table" xml:id="tab_{number - 1}"{place}><head>Table {number} :</head>
    <label>{number}</label><figDesc>{caption}</figDesc><table{place}>{content}</table></figure>"""


def tei(figures=None, annex="", title="Counting Ants", version="0.8.2", facsimile=""):
    abstract = "<p>We count ants.</p>"
    if not version.startswith("0.5"):
        abstract = f"<div>{abstract}</div>"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title level="a" type="main">{title}</title></titleStmt>
<publicationStmt><date type="published" when="2021-01-04"/></publicationStmt>
<sourceDesc><biblStruct><analytic><author><persName><forename type="first">Ada</forename><forename
type="middle">B</forename><surname>Müller</surname></persName></author></analytic>
<idno type="arXiv">arXiv:2101.00001v2[cs.CL]</idno><idno type="DOI">10.0000/ants</idno>
</biblStruct></sourceDesc></fileDesc>
<encodingDesc><appInfo><application version="{version}" ident="GROBID"/></appInfo></encodingDesc>
<profileDesc><abstract>{abstract}</abstract></profileDesc></teiHeader>{facsimile}
<text><body><div><head n="4">Results</head><p><s>Bee beats Ant <ref type="bibr"
target="#b0">[7]</ref> in Table <ref type="table" target="#tab_0">1</ref>.</s><s>Our code is at
https://example.org/bee.</s></p></div>{figure() if figures is None else figures}</body>
<back><div type="annex">{annex}</div><div type="references"><listBibl><biblStruct xml:id="b0">
<analytic><title>Ants</title><author><persName><surname>Other</surname></persName></author>
</analytic><idno type="DOI">10.0000/other</idno><monogr><imprint><date when="2019"/></imprint>
</monogr></biblStruct></listBibl></div></back></text></TEI>"""
