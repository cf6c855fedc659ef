"""Lets Optuna's default sampler search a grid for the benchmarks, one JSON value on each line.

It reads a search, prints each setting to try and reads its time (null if it
failed), and last prints its best setting. Then it reads the next search.
"""

import json
import sys

import optuna


def suggest(trial: optuna.Trial, name: str, values: list[str]) -> str:
    """Amounts are offered by their rank, so that the sampler knows their order."""
    if all(value[0].isdigit() for value in values):
        return values[trial.suggest_int(name, 0, len(values) - 1)]
    return trial.suggest_categorical(name, values)


def search(axes: dict[str, list[str]], runs: int, seed: int) -> None:
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in range(runs):
        trial = study.ask()
        setting = {name: suggest(trial, name, values) for name, values in axes.items()}
        trial.set_user_attr("setting", setting)
        print(json.dumps(setting), flush=True)
        seconds: float | None = json.loads(input())
        # Told only of a failure, the sampler would learn nothing from it.
        study.tell(trial, float("inf") if seconds is None else seconds)
    print(json.dumps(study.best_trial.user_attrs["setting"]), flush=True)


optuna.logging.set_verbosity(optuna.logging.ERROR)
for line in sys.stdin:
    search(**json.loads(line))
