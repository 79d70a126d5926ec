"""Trial lists as files for PsychoPy, jsPsych and BIDS."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bayesdesign.files.spreadsheets import records_to_csv

Records = Mapping[str, Sequence[Mapping[str, Any]]]  # participant -> one record per trial

BIDS_VERSION = "1.10.0"
_MEANINGS = {
    "trial": "The trial's number, from 1.",
    "stage": "The design's stage or block, from 1.",
    "cue": "The trial type, as the design names it.",
    "trial_type": "The trial type, as the design names it.",
    "stimulus": "The stimulus, as the design numbers it, from 0.",
    "outcome": "The outcome in the design's units, and 0 if none is given.",
    "probe": "1 if the response is taken and no feedback is given.",
    "cue_": "One of the cues present.",
    "shown_": "The physical stimulus that stands for that cue or stimulus for this participant.",
    "outcome_": "The outcome if this option is chosen. Options count from 0.",
}


def _json(value: Any) -> str:
    """JSON that is also safe inside a script element."""
    return json.dumps(value, indent=1).replace("<", "\\u003c") + "\n"


def _psychopy(lists: Records, task: str) -> dict[str, str]:
    return {f"sub-{person}.csv": records_to_csv(trials) for person, trials in lists.items()}


def _jspsych(lists: Records, task: str) -> dict[str, str]:
    return {f"sub-{person}.json": _json(trials) for person, trials in lists.items()}


def _bids(lists: Records, task: str) -> dict[str, str]:
    label = re.sub(r"[^0-9A-Za-z]", "", task)[:40] or "learning"
    about = "Planned trial lists, written by bayesdesign. They hold no responses yet: add those as further columns.\n"
    files = {
        "dataset_description.json": _json({"Name": task, "BIDSVersion": BIDS_VERSION, "DatasetType": "raw"}),
        "README": about + "Each table has one row per trial, in order, and its JSON sidecar describes the columns.\n",
        "participants.tsv": records_to_csv([{"participant_id": f"sub-{person}"} for person in lists], "\t"),
    }
    for person, trials in lists.items():
        rows = [{**trial, "trial_type": trial.get("cue", trial.get("stimulus"))} for trial in trials]
        columns = {name: {"Description": _MEANINGS[name.rstrip("0123456789")]} for name in rows[0]}
        stem = f"sub-{person}/beh/sub-{person}_task-{label}_beh"
        files[f"{stem}.tsv"] = records_to_csv(rows, "\t", "n/a")
        files[f"{stem}.json"] = _json({"TaskName": label, **columns})
    return files


FORMATS: dict[str, Callable[[Records, str], dict[str, str]]] = {
    "psychopy": _psychopy,
    "jspsych": _jspsych,
    "bids": _bids,
}
