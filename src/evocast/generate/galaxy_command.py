"""The command of a Galaxy wrapper: the Cheetah template that turns a form's values into flags."""

from evocast.generate import galaxy_form as form
from evocast.toolkit.declaration import LIKE, OPTIONAL, Kind, Parameter, Tool
from evocast.toolkit.earlier_results import needed_items, written_item
from evocast.toolkit.galaxy_job import EARLIER, HAND_ON, MADE_BY, NUMBERED

# A file goes as NAME=FILE, so that samples and messages bear the dataset's name. Outside a collection, its identifier
# is that name, but with quotes and accents rewritten by Galaxy.
_START = """\
#from shlex import quote
#def named($data)
#set $name = $data.unsanitized.name if $data.element_identifier == $data.name else $data.element_identifier
#return '%s=%s' % ($name, $data)
#end def"""


def command(tool: Tool) -> str:
    lines = [_START, f"evocast in-galaxy {tool.name} --outdir out"]
    if items := needed_items(tool):
        folders = [f"{EARLIER.flag}=$quote(str(${form.SOURCE}.{item.name}.extra_files_path))" for item in items]
        lines += _in_cases(f"${form.SOURCE}.{form.CASE}", [form.EARLIER], folders)
    if item := written_item(tool):
        folder = f"{HAND_ON.flag}=$quote(str(${item.name}.files_path))"
        lines += _if(f"str(${form.IN_WORKFLOW}).lower() != 'true'", [folder])
    if tool.columns:
        lines += _in_cases(f"${form.COLUMNS}.{form.CASE}", list(form.listed_cases(tool.columns)), [NUMBERED.flag])
    for parameter in tool.parameters:
        lines += _where_shown(tool, parameter, _flags(parameter, "$" + ".".join(form.form_path(tool, parameter))))
    return "\n".join(lines)


def _where_shown(tool: Tool, parameter: Parameter, lines: list[str]) -> list[str]:
    """A field in a conditional exists only in some of its cases."""
    around = form.form_path(tool, parameter)[0]
    if parameter.option.only_with:
        return _in_cases(f"${around}.{parameter.option.only_with[0]}", form.cases(parameter), lines)
    if around == form.SOURCE and not parameter.option.takes:
        return _in_cases(f"${around}.{form.CASE}", [form.ONE_BY_ONE], lines)
    if parameter == LIKE:
        return _in_cases(f"${around}.{form.SCORING}.{form.CASE}", [form.NEW_PATIENTS], lines)
    if around == form.SOURCE:
        dataset = f"${around}.{parameter.name}"
        job, file = f"{dataset}.unsanitized.creating_job", f"{dataset}.unsanitized.dataset.created_from_basename"
        origin = f"{MADE_BY.flag}=$quote('{parameter.name}=%s/%s' % ({job}.tool_id, {file}))"
        lines = [*lines, *_if(f"{_given(dataset)} and {job}", [origin])]
        return _in_cases(f"${around}.{form.CASE}", [form.ONE_BY_ONE], lines)
    if tool.columns and around == form.COLUMNS:
        labels = form.listed_cases(tool.columns)
        cases = [value for value, label in labels.items() if parameter.name in tool.columns.cases[label]]
        return _in_cases(f"${around}.{form.CASE}", [*cases, form.TYPED], lines)
    return lines


def _flags(parameter: Parameter, value: str) -> list[str]:
    flag = parameter.flag
    match parameter.kind:
        case _ if parameter.name == "threads":
            return [f'{flag} "\\${{GALAXY_SLOTS:-1}}"']
        case _ if parameter == OPTIONAL:
            return _if(f"str({value}).lower() == 'true'", [flag])
        case Kind.SWITCH:
            return [value]
        case Kind.FILE:
            return _if(_given(value), [f"{flag}=$quote($named({value}))"])
        case Kind.FILES:
            return _if(value, _for_each(value, _if(_given("$each"), [f"{flag}=$quote($named($each))"])))
        case Kind.NAMED_FILES:
            lines = [f"{flag}=$quote('%s=%s' % ($each.block, $named($each.file)))"]
            return _for_each(value, _if(_given("$each.file"), lines))
        case Kind.TEXTS:
            return _if(value, _for_each(f"filter(None, str({value}).splitlines())", [f"{flag}=$quote($each)"]))
    lines = [f"{flag}=$quote(str({value}))"]
    if parameter.required or parameter.written_default is not None:
        return lines
    return _if(f"str({value})" if parameter.kind in (Kind.INTEGER, Kind.NUMBER) else value, lines)


def _given(dataset: str) -> str:
    """In place of the output of a step that a workflow skipped, Galaxy passes an empty expression."""
    return f"{dataset} and {dataset}.ext != 'expression.json'"


def _if(test: str, lines: list[str]) -> list[str]:
    return [f"#if {test}", *lines, "#end if"]


def _in_cases(selector: str, cases: list[str], lines: list[str]) -> list[str]:
    return _if(f"str({selector}) in {cases}", lines)


def _for_each(values: str, lines: list[str]) -> list[str]:
    return [f"#for $each in {values}", *lines, "#end for"]
