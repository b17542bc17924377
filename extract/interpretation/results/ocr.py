"""Results that OCR has read say so, and are trusted less."""

from dataclasses import replace

from kg.extract.document import Document
from kg.ontology.records import Evidence, PaperRecord, Result

TRUST = 0.75
"""The factor on a confidence. It keeps such results out of those that count as confident."""
REASON = "It was read from a picture by OCR, so check its digits."


def mark_ocr(record: PaperRecord, document: Document, min_confidence: float) -> PaperRecord:
    if not document.recognized:
        return record
    results = (_marked(result, document) for result in record.results)
    kept = (r for r in results if r.confidence is None or r.confidence >= min_confidence)
    return replace(record, results=tuple(kept))


def _marked(result: Result, document: Document) -> Result:
    if not (result.evidence and _is_recognized(result.evidence, document)):
        return result
    return replace(
        result,
        evidence=replace(result.evidence, ocr=True),
        confidence=result.confidence and round(TRUST * result.confidence, 3),
        reasons=(*result.reasons, REASON),
    )


def _is_recognized(evidence: Evidence, document: Document) -> bool:
    """A sentence has no box, and was recognised only if its page was from the corner on."""
    left, top, right, bottom = evidence.box or (0, 0, 0, 0)
    return any(
        page == evidence.page and a <= right and left <= c and b <= bottom and top <= d
        for page, (a, b, c, d) in document.recognized
    )
