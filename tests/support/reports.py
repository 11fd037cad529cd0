"""The outcome columns of the test data, and the text of a report."""

import base64
import html
import re

from pypdf import PdfReader

OUTCOME = {"time": "os_days", "event": "os_status"}


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def html_text(path):
    """All the text of a report, with that of its figures."""
    page = path.read_text(encoding="utf-8").partition("<body>")[2]
    figures = [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', page)]
    labels = [text for figure in figures for text in re.findall(r"<text[^>]*>([^<]*)", figure)]
    return html.unescape("\n".join([re.sub(r"<[^>]*>", " ", page), *labels]))


def internal_terms(text, own=()):
    """The names of columns and the project's own terms in a text, apart from file names and the user's `own` names."""
    text = re.sub(r"\S+\.(tsv|maf|json|csv|txt|gmt|fa|nwk|dat|gz|bedpe|vcf)\b", "", text)
    found = re.findall(
        r"\b[a-z]\w*_\w+|\b[a-z]+:\w+|\w@\w+|\b(?:[Bb]locks?|[Rr]ungs?|ladder|cna|snv|nan|None\b(?! ))\b", text
    )
    return sorted(set(found) - set(own))
