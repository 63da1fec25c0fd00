"""Small decks of our own making."""

from tests.support.books import packed, pdf

_SPACES = (
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
)
_KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def deck(path, *titles):
    """Writes a PDF with a page for each title, which stands over smaller text."""
    return pdf(path, [[(title, 40, 700, 40), ("Smaller words", 40, 400, 14)] for title in titles])


def stand_in_for_libreoffice(folder, monkeypatch, drawn):
    """It gives that PDF for any presentation."""
    (stand_in := folder / "soffice").write_text(f"#!/bin/sh\ntest -f slides.pptx && cp '{drawn}' slides.pdf")
    stand_in.chmod(0o755)
    monkeypatch.setattr("backend.features.lesson.deck.libreoffice", lambda: str(stand_in))


def relationships(*links):
    listed = "".join(
        f'<Relationship Id="r{n}" Type="{_KINDS}/{kind}" Target="{target}"'
        + ' TargetMode="External"' * ("://" in target)
        + "/>"
        for n, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'


def shape(placeholder, runs):
    runs = runs if "<a:" in runs else f"<a:r><a:t>{runs}</a:t></a:r>"
    kind = f'<p:nvSpPr><p:nvPr><p:ph type="{placeholder}"/></p:nvPr></p:nvSpPr>'
    return f"<p:sp>{kind}<p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"


def presentation(path, slides, hidden=(), links=()):
    """Writes slides of (title, notes). Their files are numbered backwards, as after reordering."""
    names = [f"slide{len(slides) - n}.xml" for n in range(len(slides))]
    listed = "".join(f'<p:sldId r:id="r{n}" id="{256 + n}"/>' for n in range(len(slides)))
    order = f"<p:sldIdLst>{listed}</p:sldIdLst>"
    members = {
        "_rels/.rels": relationships(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": f"<p:presentation {_SPACES}>{order}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": relationships(*(("slide", f"slides/{name}") for name in names)),
    }
    for n, (name, (title, notes)) in enumerate(zip(names, slides, strict=True)):
        shown, shapes = int(n not in hidden), shape("title", title) + shape("body", "A bullet")
        members[f"ppt/slides/{name}"] = f'<p:sld {_SPACES} show="{shown}">{shapes}</p:sld>'
        own = [("notesSlide", f"../notes/{name}")] * bool(notes)
        members[f"ppt/slides/_rels/{name}.rels"] = relationships(*own, *links)
        if notes:
            shapes = shape("hdr", "Draft") + shape("body", notes) + shape("sldNum", str(n + 1))
            members[f"ppt/notes/{name}"] = f"<p:notes {_SPACES}>{shapes}</p:notes>"
    return packed(path, members)
