"""Where each caller of structural variants keeps a junction's reads or copy number."""

from collections.abc import Iterable

import numpy as np

from evocast.formats.variants.vcf_files import Fields, numbers

SUPPORT = ["alt_count", "ref_count", "vaf", "junction_cn"]
_FORMAT_TAGS = ("PR", "SR", "VF", "REF", "REFPAIR", "DR", "DV", "RR", "RV", "BDP", "AD", "DP", "RO", "AO", "CNADJ")
_COPIES = ("PURPLE_JCN", "PURPLE_PLOIDY")
_SHORT = 1000  # read pairs span a shorter junction whether or not they support it


def junction_support(columns: Iterable[Fields], info: Fields, length: float) -> tuple[float, ...]:
    """The values of `SUPPORT`. If several columns may be the tumour's, the one with most variant reads is used."""
    found = [_support(_numbers(fields, _FORMAT_TAGS), length) for fields in columns] or [(np.nan,) * 3]
    alt, ref, copies = max(found, key=lambda each: np.nansum(each[::2]))
    stated = _numbers(info, _COPIES)
    return alt, ref, np.nan, next(iter(stated.values()), [copies])[0]


def _support(tags: dict[str, list[float]], length: float) -> tuple[float, float, float]:
    def total(*names: str, place: int = 0) -> float:
        return sum(tags[name][place] for name in names if len(tags.get(name, ())) > place)

    alt = ref = np.nan
    if "VF" in tags and "REF" in tags:  # GRIDSS, ESVEE
        alt, ref = total("VF"), total("REF", "REFPAIR") if length >= _SHORT else total("REF")
    elif 2 in (len(tags.get("PR", ())), len(tags.get("SR", ()))):  # Manta counts the reference at both ends
        names = ["SR"] if length < _SHORT and "SR" in tags else ["PR", "SR"]
        alt, ref = total(*names, place=1), total(*names) / 2
    elif "DV" in tags:  # DELLY, Sniffles: split reads if there are any
        alt, ref = (total("RV"), total("RR")) if total("RV") else (total("DV"), total("DR"))
    elif "AO" in tags and "RO" in tags:  # SVTyper
        alt, ref = total("AO"), total("RO")
    elif len(tags.get("AD", ())) == 2:
        ref, alt = tags["AD"]
    elif "DP" in tags and tags.keys() & {"BDP", "AD"}:  # TUSV, SvABA
        alt = total("BDP" if "BDP" in tags else "AD")
        ref = max(total("DP") - alt, 0)
    return alt, float(np.rint(ref)), tags.get("CNADJ", [np.nan])[0]


def _numbers(fields: Fields, tags: Iterable[str]) -> dict[str, list[float]]:
    """The tags that have all their values."""
    found = {tag: np.array(numbers(fields[tag])) for tag in tags if tag in fields}
    return {tag: values.clip(0).round(4).tolist() for tag, values in found.items() if np.isfinite(values).all()}
