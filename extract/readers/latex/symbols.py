"""What LaTeX's commands print, and the arguments of those that print nothing."""

import unicodedata

from pylatexenc.latex2text import get_default_latex_context_db


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


def _pairs(listed: str) -> dict[str, str]:
    words = listed.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def _greek() -> dict[str, str]:
    letters: dict[str, str] = {}
    for code in range(ord("α"), ord("ω") + 1):
        name = unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
        letters |= _each(f"{name} var{name} text{name} up{name}", chr(code))
        letters[name.title()] = chr(code).upper()
    return letters


def _characters() -> dict[str, str]:
    """The commands that pylatexenc prints as one character."""
    specs = reversed(list(get_default_latex_context_db().iter_macro_specs()))
    printed = {spec.macroname: spec.simplify_repl for spec in specs}
    return {
        name: text
        for name, text in printed.items()
        if isinstance(text, str) and len(text) == 1 and text.isprintable()
    }


SYMBOLS = (
    _characters()
    | _greek()
    # Those that it lacks, and plainer forms, under which marks and signs are known in tables.
    | _pairs(
        """cdotp · textperiodcentered · ast * textasteriskcentered * bigstar ★ ddag ‡ ddagger ‡
        S § P ¶ diamond ⋄ Diamond ◇ diamondsuit ♢ blacklozenge ♦ spadesuit ♠ clubsuit ♣
        heartsuit ♡ triangle △ vartriangle △ blacktriangle ▲ triangledown ▽
        blacktriangledown ▼ Box □ blacksquare ■ bullet • degree ° Uparrow ↑ Downarrow ↓
        longrightarrow → mapsto → gets ← thicksim ∼ texttildelow ~ simeq ≈ leqslant ≤
        geqslant ≥ ne ≠ textless < textgreater > sqrt √ surd ✓ prime ′ textbar | | ‖ lbrack [
        rbrack ] ldots ... dots ... cdots ... textellipsis ... textminus − slash / setminus \\
        textunderscore _ copyright © permil ‰ percent % i i j j LaTeX LaTeX TeX TeX log log
        exp exp min min max max onedot . eg e.g. ie i.e. Eg E.g. Ie I.e. etc etc. vs vs.
        cf cf. wrt w.r.t. % %"""
    )
    | _each("checkmark Checkmark CheckmarkBold cmark faCheck", "✓")
    | _each("xmark XSolidBrush XSolid XSolidBold faTimes", "✗")
    | _each("quad qquad enspace enskip thinspace space hfill newline linebreak , ; : >", " ")
    | {" ": " ", "\n": " ", "\t": " ", "etal": "et al.", "par": "\n\n", "and": ", "}
)

DINGBATS = _pairs(
    "51 ✓ 52 ✓ 53 ✗ 54 ✗ 55 ✗ 56 ✗ 61 † 72 ★ 73 ☆ 108 • 117 ◆ 168 ♣ 169 ♦ 170 ♥ 171 ♠"
)

ACCENTS = _pairs(
    """' \u0301 ` \u0300 ^ \u0302 " \u0308 ~ \u0303 = \u0304 . \u0307 c \u0327 v \u030c u \u0306
    H \u030b k \u0328 r \u030a"""
)

# The signature (see `read_arguments`) of the arguments that print nothing. Further groups print.
SILENT_ARGUMENTS = (
    _each(
        """label vspace hspace phantom hphantom vphantom index pagestyle thispagestyle linespread
        bibliography bibliographystyle nocite stepcounter refstepcounter noalign cline hhline
        Xhline pagenumbering mathversion fontfamily fontshape fontencoding setstretch input include
        keywords thanks email orcidID orcidlink IEEEauthorrefmark inst authorrunning titlerunning
        hypersetup tikzset pgfplotsset graphicspath sisetup newlength mspace addvspace vadjust
        icmlkeywords icmltitlerunning printAffiliationsAndNotice hypertarget hyperlink scalebox
        tabletail tablelasttail tablelasthead
        textfill rowstyle arabic roman alph value foreignlanguage special newcounter""",
        "m",
    )
    | _each(
        """color textcolor colorbox arrayrulecolor rotatebox includegraphics epsfig captionsetup
        footnote footnotetext tablefootnote marginpar todo usepackage documentclass author title
        date affiliation affil address institute ccsdesc href caption subcaption parbox tikz
        adjustbox contour icmltitle rowcolor cellcolor columncolor""",
        "om",
    )
    | _each(
        """setlength addtolength setcounter addtocounter fontsize resizebox markboth settowidth
        tablestyle Xcline icmlaffiliation icmlcorrespondingauthor icmlauthor icmlsetsymbol""",
        "mm",
    )
    | _each("rule fcolorbox captionof multicolumn", "omm")
    | _each("definecolor addcontentsline specialrule rowcolors", "ommm")
    | _each(
        """makebox framebox makecell thead shortstack rotcell hyperref toprule midrule bottomrule
        addlinespace footnotemark hdashline subfloat subfigure pagebreak Gape stackanchor
        Centerstack""",
        "oo",
    )
    | {"raisebox": "moo", "scalebox": "mo", "parbox": "ooom", "cmidrule": "opm", "tabincell": "m"}
    | {"multirow": "omomo", "multirowcell": "moo", "multirowthead": "mo", "newtheorem": "momo"}
)

ENVIRONMENT_ARGUMENTS = (
    _each(
        "tabular array subtable subfigure tblr NiceTabular longtable tabu longtabu booktabs", "omo"
    )
    | _each("tabular* tabularx tabulary xltabular NiceTabular* NiceTabularX", "mom")
    | _each("adjustbox turn rotate spacing multicols thebibliography", "m")
    | _each("wraptable wrapfigure", "omom")
    | _each("CJK CJK*", "mm")
    | {"minipage": "ooom", "varwidth": "om"}
)
