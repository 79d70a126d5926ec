"""The verb that runs COMPASS's files."""

import shlex
from os import PathLike
from pathlib import Path
from typing import Unpack

from bayesdesign.api.call import Options, VerbCall
from bayesdesign.api.fitting import fit
from bayesdesign.api.forecast import START_UP, forecast
from bayesdesign.api.plan import Plan
from bayesdesign.api.results.compass import CompassPower
from bayesdesign.api.results.fit import Fit
from bayesdesign.errors import InputError
from bayesdesign.files.compass import DESIGN, GOAL, InputRow, default_notes, holds_subjects, read_rows
from bayesdesign.files.inputs import Inputs
from bayesdesign.files.scenarios import Loaded, read_scenario
from bayesdesign.model.draws import seed_for
from bayesdesign.results.compass import CompassRecord, CompassRow
from bayesdesign.simulation.evaluate import Detail, remembered_results


def compass(file: str | PathLike[str], **options: Unpack[Options]) -> CompassPower | Fit:
    """Run every row of a COMPASS input file, or fit a folder of its subjects.

    With ``out=True``, the run gets a folder inside the file's output_folder if that exists on this computer.
    """
    if holds_subjects(file):
        return fit(file, **options)
    call, path, inputs = VerbCall("compass", options), Path(file), Inputs()
    given_rows, seed = read_rows(path), 1 if (given := options.get("seed")) is None else given
    plans = [_plan(given_row, seed, options) for given_row in given_rows]
    scenarios = [plan.setup.scenario.document() for plan in plans]
    wanted = {given_row.output_folder for given_row in given_rows} - {""}
    parent = path.parent / next(iter(wanted)) if len(wanted) == 1 else None
    usable = parent is not None and len(str(parent)) < 250 and parent.is_dir()
    if wanted and not usable and options.get("out") is True:
        call.progress.note("The file's output_folder is not one folder on this computer, so results/ is used.")
    call.claim(path.stem, [scenarios, plans[0].fingerprint()], parent=parent if usable else None)
    rows = []
    with call.working() as context:
        workers = context.workers.count()
        call.announce(
            sum(forecast(plan, workers) - START_UP for plan in plans), workers, "Ctrl-C keeps the finished rows."
        )
        for i, (given_row, plan, scenario) in enumerate(zip(given_rows, plans, scenarios), 1):
            schedule, label = plan.schedules[DESIGN], f"Row {i} of {len(plans)}"
            goal_results = remembered_results(
                f"row/{i}", plan.setup, schedule, seed_for(seed, "report"), context, label, Detail.ERROR_RATES
            )
            row = CompassRow(
                **goal_results[GOAL].stored(),
                criterion=given_row.criterion,
                input=given_row.values,
                goal=scenario["goals"][GOAL],
                scenario=scenario,
            )
            rows.append(row)
    changes = [f"--set={key}={value}" for key, value in (options.get("set") or {}).items()]
    command = shlex.join(["bayesdesign", "compass", inputs.keep(path), f"--seed={seed}", *changes])
    record = CompassRecord(**call.header(seed, command=command), rows=rows, notes=default_notes(given_rows))
    return call.finish(CompassPower(record, inputs.files))


def _plan(given_row: InputRow, seed: int, options: Options) -> Plan:
    try:
        return Plan.of(Loaded(read_scenario(given_row.scenario(seed), options.get("set"))).setup)
    except InputError as error:
        raise InputError(error.problem, error.remedy, source=error.source or given_row.place) from None
