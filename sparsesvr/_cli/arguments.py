"""The commands' flags. One that is not given is not passed on, so the library's default holds."""

import argparse
from contextlib import suppress
from typing import Any

import sparsesvr
from sparsesvr._cli.layout import SEPARATORS
from sparsesvr._cli.output import FORMATS
from sparsesvr._design.coding import CONTRASTS
from sparsesvr._design.features import UNSEEN
from sparsesvr._design.rows import MISSING
from sparsesvr._fitting.classification.spec import PENALTIES
from sparsesvr._fitting.spec import LEVERAGE
from sparsesvr._predictor.planes import RULES
from sparsesvr._solvers.kernels import KERNELS
from sparsesvr._tuning.metrics import OF_CLASSIFIERS

_STRICT: dict[str, Any] = {"allow_abbrev": False, "argument_default": argparse.SUPPRESS}


def parser() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    root = argparse.ArgumentParser("sparsesvr", description=sparsesvr.__doc__, **_STRICT)
    root.add_argument("--version", action="version", version=f"%(prog)s {sparsesvr.__version__}")
    commands = root.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, **_STRICT)

    for name, purpose, add_model_flags in [
        ("fit", "Fit a support vector regression, sparse or with a kernel.", _regression),
        ("average", "Average a robust regression over sets of variables.", _average),
        ("classify", "Fit a nonparallel-hyperplane classifier.", _classification),
    ]:
        modelling = command(name, purpose)
        modelling.add_argument("file", metavar="FILE", help="a table of text, or - for stdin")
        modelling.add_argument("formula", metavar="FORMULA", help='as in R, such as "y ~ ."')
        for add_flags in (add_model_flags, _data, _reading):
            add_flags(modelling)
        flag = modelling.add_argument_group("the result").add_argument
        flag("--save", metavar="FILE", help="keep the model as JSON, for the predict command")
        flag("--predict", metavar="FILE", help="predict each row of a second file")
        _writing(flag, intervals=name == "average", classes=name == "classify")
    predict = command("predict", "Predict from a saved model.")
    predict.add_argument("model", metavar="MODEL", help="what --save or save() wrote")
    predict.add_argument("file", metavar="FILE", help="a table of new rows, or - for stdin")
    _reading(predict)
    _writing(predict.add_argument_group("the result").add_argument, intervals=True, classes=True)
    download = command("download", "Fetch the data sets that are not bundled.")
    download.add_argument("--url", help="a mirror of the UCI repository's folder of databases")
    return root


def _regression(command: argparse.ArgumentParser) -> None:
    flag = command.add_argument_group("the model").add_argument
    flag(
        "--cost",
        type=float,
        help="smaller is sparser; without it the fit is tuned, except that --penalty none has "
        "nothing to select and takes e1071's 1",
    )
    flag("--penalty", choices=["al0", "aal0", "none"], help="none is e1071's SVR (default: al0)")
    flag("--epsilon", type=float, help="the tube's standardised half-width (0.1 unless tuned)")
    flag(
        "--response-scale",
        type=_unit,
        metavar="{mad,NUMBER}",
        help="a unit for the response; mad resists outliers",
    )
    flag("--c", type=float, help="the weight of the L0 part of aal0")
    flag("--backend", choices=["native", "e1071", "kernlab", "auto"], help="default: native")
    _choosing(flag)
    _solving(flag)
    flag("--folds", type=int, metavar="N", help="for tuning aal0 or a kernel (default: 5)")
    flag("--seed", type=int, help="fixes the folds (default: 0)")
    flag = command.add_argument_group("a kernel SVR, which selects no variables").add_argument
    flag("--kernel", choices=KERNELS, help="with --cost 1, radial is e1071's default model")
    _kernel_parameters(flag)


def _average(command: argparse.ArgumentParser) -> None:
    flag = command.add_argument_group("the model").add_argument
    _choosing(flag)
    flag("--seed", type=int, help="fixes the draws (default: 0)")
    flag("--n-draws", type=int, metavar="N", help="for each chain (default: until they agree)")
    flag("--n-chains", type=int, metavar="N", help="default: 4")
    flag("--n-jobs", type=int, metavar="N", help="threads for the chains; -1 is every core")


def _choosing(flag: Any) -> None:
    flag("--unpenalized", action="append", metavar="NAME", help="always keep it; may be repeated")
    flag("--leverage", choices=LEVERAGE, help="resist sets aside rows with gross predictors")
    flag("--group-factors", action="store_true", help="keep or drop a factor's columns together")


def _classification(command: argparse.ArgumentParser) -> None:
    flag = command.add_argument_group("the model").add_argument
    flag(
        "--eta",
        type=_one_or_more_numbers,
        help="the accuracy to guarantee, as 0.3 or, for each class, as 0.2,0.4; without it the "
        "fit is tuned",
    )
    flag("--theta", type=float, help="the ridge penalty (1 unless tuned)")
    flag("--soft", action="store_true", help="fit the soft-margin model instead")
    flag("--c1", type=float, help="with --soft, the ridge penalty (1 unless tuned)")
    flag("--c2", type=float, help="with --soft, the cost of a violation; without it, tuned")
    flag("--kernel", choices=KERNELS, help="default: linear")
    _kernel_parameters(flag)
    flag("--landmarks", type=int, metavar="N", help="centre the kernel on only N random rows")
    flag("--penalty", choices=PENALTIES, help="al0 selects variables (default: none)")
    flag(
        "--rule",
        choices=RULES,
        help="how the planes decide (default: sign, but probable for the cone model with "
        "--class-weight and no --threshold)",
    )
    flag(
        "--class-weight",
        type=lambda text: text if text == "balanced" else _one_or_more_numbers(text),
        metavar="WEIGHTS",
        help="what an error in each class costs, as 1,5 in the classes' order, or balanced",
    )
    flag(
        "--threshold",
        type=_one_or_more_numbers,
        help="the margin that decides (0 unless tuned), or one for each pair: --threshold=-1,0,0",
    )
    flag("--metric", choices=OF_CLASSIFIERS, help="what tuning minimises (default: error)")
    flag("--solver", choices=["dnpc", "dnpc-plain"], help="default: dnpc")
    flag("--folds", type=int, metavar="N", help="for tuning (default: 5)")
    flag("--seed", type=int, help="fixes the folds and the landmarks (default: 0)")
    _solving(flag)


def _kernel_parameters(flag: Any) -> None:
    flag("--gamma", type=float, help="as in e1071")
    flag("--degree", type=int, help="as in e1071")
    flag("--coef0", type=float, help="as in e1071")


def _solving(flag: Any) -> None:
    flag("--tol", type=float, help="the solver's tolerance")
    flag("--max-iter", type=int, metavar="N", help="the most iterations")
    flag("--n-jobs", type=int, metavar="N", help="workers for tuning; -1 is every core")


def _data(command: argparse.ArgumentParser) -> None:
    flag = command.add_argument_group("the data").add_argument
    flag("--weights", metavar="NAME", help="the column that says how many rows each counts as")
    flag("--weight-type", choices=["count", "relative"], help="relative if only ratios matter")
    flag("--no-scale", dest="scale", action="store_false", help="do not standardise")
    flag("--missing", choices=MISSING, help="for incomplete rows (default: drop)")
    flag(
        "--contrasts",
        choices=CONTRASTS,
        help="how factors are coded; treatment is lm's (default: e1071)",
    )


def _reading(command: argparse.ArgumentParser) -> None:
    flag = command.add_argument_group("reading files").add_argument
    flag("--sep", type=_separator, help="a character, tab or space (default: from the file)")
    flag("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: from the file)")
    flag("--skip", type=int, metavar="N", help="pass over the first N lines")
    flag("--encoding", help="such as cp1252 or utf-16 (default: UTF-8)")
    flag("--no-header", dest="header", action="store_false", help="call the columns V1, V2, ...")
    flag("--na", action="append", metavar="TEXT", help="what marks a missing value (default: NA)")


def _writing(flag: Any, *, intervals: bool, classes: bool) -> None:
    if classes:
        flag("--probabilities", action="store_true", help="add the probability of each class")
    if intervals:
        flag(
            "--interval",
            type=_level,
            metavar="LEVEL",
            help="add an average's prediction interval, such as 0.9",
        )
    flag("--unseen", choices=UNSEEN, help="for a new level of a factor (default: raise)")
    flag("--format", choices=FORMATS, help="default: the ending of --output, or else text")
    flag("-o", "--output", type=_file_or_stdout, metavar="FILE", help="write here, not to stdout")


def _file_or_stdout(text: str) -> str | None:
    return None if text == "-" else text


def _one_or_more_numbers(text: str) -> float | list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"write it as 0.3 or 0.2,0.4, not {text!r}") from None
    return numbers if len(numbers) > 1 else numbers[0]


def _unit(text: str) -> str | float:
    with suppress(ValueError):
        return text if text == "mad" else float(text)
    raise argparse.ArgumentTypeError(f"give mad or a number, not {text!r}")


def _level(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"give a level between 0 and 1, such as 0.9, not {text!r}")


def _separator(text: str) -> str:
    character = {**SEPARATORS, r"\t": "\t"}.get(text, text)
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"give one character, tab or space, not {text!r}")
    return character
