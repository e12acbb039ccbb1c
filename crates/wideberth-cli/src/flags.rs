//! The flags that the table of the planner's options gives.

use std::marker::PhantomData;

use clap::builder::{BoolValueParser, PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use wideberth_settings::options::{
    COSTS, GRID, Kind, MAP_VALUES, PATHS, RANKING, Row, Scope, Section,
};
use wideberth_settings::{Parameters, Profile, Value};
use wideberth_site::IN_CELLS;

/// The sections of the table that a command takes.
pub(crate) trait Sections {
    const ALL: &[Section<Profile>];
}

#[derive(Clone, Default)]
pub(crate) struct CostFlags;
#[derive(Clone, Default)]
pub(crate) struct PathFlags;
#[derive(Clone, Default)]
pub(crate) struct RankingFlags;

impl Sections for CostFlags {
    const ALL: &[Section<Profile>] = &[COSTS, MAP_VALUES];
}

impl Sections for PathFlags {
    const ALL: &[Section<Profile>] = &[PATHS, GRID, RANKING];
}

impl Sections for RankingFlags {
    const ALL: &[Section<Profile>] = &[RANKING];
}

/// How to plan.
pub(crate) type PlanFlags = Flags<PathFlags>;

/// The options of some sections that were given, by their names in the table.
#[derive(Clone, Default)]
pub(crate) struct Flags<S> {
    pub(crate) given: Parameters,
    sections: PhantomData<S>,
}

impl<S: Sections> Flags<S> {
    /// Gives an option a value, unless a flag has.
    pub(crate) fn suggest(&mut self, name: &str, word: &str) {
        self.given.entry(name.into()).or_insert(word.into());
    }

    fn rows() -> impl Iterator<Item = (&'static str, &'static Row<Profile>)> {
        let all = S::ALL.iter().flat_map(|&(title, rows)| rows.iter().map(move |row| (title, row)));
        all.filter(|(_, row)| row.scope != Scope::Node)
    }
}

/// A whole number stays one, so that an error quotes it as it was typed.
fn number(text: &str) -> Result<Value, std::num::ParseFloatError> {
    text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Float))
}

fn flag(row: &Row<Profile>) -> Arg {
    let name = row.name.replace('_', "-");
    let default = row.get(&Profile::default());
    let argument = Arg::new(row.name).help(row.help);
    let switch = |argument: Arg, to: &'static str| {
        let parser = BoolValueParser::new().map(Value::Bool);
        argument.action(ArgAction::Set).num_args(0).default_missing_value(to).value_parser(parser)
    };
    let valued = match row.kind() {
        Kind::Flag if default == Value::Bool(true) => {
            return switch(argument, "false")
                .long(format!("no-{name}"))
                .help(format!("Switch this off: {}", row.help));
        }
        Kind::Flag => return switch(argument, "true").long(name),
        Kind::Choice(words) => {
            let parser = PossibleValuesParser::new(words).map(Value::Text);
            argument.value_name("NAME").ignore_case(true).value_parser(parser)
        }
        Kind::Number => {
            let unit = if row.unit.is_empty() { "NUMBER".into() } else { row.unit.to_uppercase() };
            argument.value_name(unit).allow_negative_numbers(true).value_parser(number)
        }
        Kind::Corners => {
            return argument
                .long(name)
                .value_name("CORNERS")
                .value_parser(StringValueParser::new().map(Value::Text));
        }
        _ => argument.value_name("TEXT").value_parser(StringValueParser::new().map(Value::Text)),
    };
    let in_cells = IN_CELLS.iter().find(|(option, _)| *option == row.name);
    let in_cells =
        in_cells.map(|(_, value)| format!("; {value} on .map and .txt")).unwrap_or_default();
    let default = default
        .number()
        .map_or_else(|| default.to_string().replace('"', ""), |number| number.to_string());
    valued.long(name).help(format!("{} [default: {default}{in_cells}]", row.help))
}

impl<S: Sections> clap::Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::rows().map(|(title, row)| flag(row).help_heading(title)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Sections> clap::FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(_, row): (_, &Row<Profile>)| {
            Some((row.name.into(), matches.get_one::<Value>(row.name)?.clone()))
        };
        Ok(Self { given: Self::rows().filter_map(given).collect(), sections: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.given.extend(Self::from_arg_matches(matches)?.given);
        Ok(())
    }
}
