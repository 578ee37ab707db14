//! The options of `check` as data, so that a project file takes whatever the command line takes.

use super::{Args, folders::FolderArgs};
use crate::cli::{devices::DeviceArgs, reports::ReportArgs, source::SourceArgs};
use casefile::{OptionKey, Setting, Takes};
use clap::{Arg, ArgAction, Command, FromArgMatches};
use std::{any::TypeId, ffi::OsString, path::PathBuf};

/// These choose what is checked, or apply to cases only.
const NOT_FOR_PROJECTS: [&str; 6] =
    ["against", "all-ports", "generate", "no-project", "port", "project"];

/// The options that a project file may state.
pub fn keys() -> Vec<OptionKey> {
    let whole_check =
        [names::<ReportArgs>(), names::<DeviceArgs>(), names::<FolderArgs>()].concat();
    let key = |arg: &Arg| {
        let name =
            arg.get_long().filter(|it| !arg.is_hide_set() && !NOT_FOR_PROJECTS.contains(it))?;
        Some(OptionKey {
            name: name.into(),
            help: arg.get_help().map(ToString::to_string).unwrap_or_default(),
            takes: match arg.get_action() {
                ArgAction::Append => Takes::Many,
                ArgAction::Set => Takes::One,
                _ => Takes::Nothing,
            },
            is_path: arg.get_value_parser().type_id() == TypeId::of::<PathBuf>(),
            per_pair: name != "if-present" && !whole_check.iter().any(|it| it == name),
        })
    };
    command::<Args>().get_arguments().filter_map(key).collect()
}

/// Whether an option says how a port is compiled, or how the whole check runs. The others say how
/// a port relates to its original.
pub fn holds_without_original(setting: &Setting) -> bool {
    let option = &setting.option;
    (names::<SourceArgs>().contains(option) && option != "bind")
        || keys().iter().any(|key| key.name == *option && !key.per_pair)
}

/// The words that state these settings.
pub fn words<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Vec<OsString> {
    settings.into_iter().filter_map(Setting::word).collect()
}

/// The arguments of this command, after the word `check`.
pub fn typed() -> impl Iterator<Item = OsString> {
    crate::cli::arguments().skip(1).skip_while(|word| word != "check").skip(1)
}

/// This command as if these words came before those that were typed, which then override them.
pub fn under_typed(words: Vec<OsString>) -> Result<Args, String> {
    parse(words.into_iter().chain(typed()))
}

/// Refuses a value that the command line would refuse.
pub fn validate(setting: &Setting) -> casefile::Result<()> {
    parse(setting.word()).map(drop).map_err(|error| setting.error(error))
}

fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Args, String> {
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue);
    let command = command::<Args>().arg(json).no_binary_name(true).args_override_self(true);
    let parsed = command.try_get_matches_from(words).and_then(|it| Args::from_arg_matches(&it));
    parsed.map_err(|error| {
        let text = error.to_string();
        let lines =
            text.lines().take_while(|it| !it.starts_with("Usage:") && !it.starts_with("For more"));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).skip(1).collect();
        words.join(" ")
    })
}

fn command<A: clap::Args>() -> Command {
    A::augment_args(Command::new("check"))
}

fn names<A: clap::Args>() -> Vec<String> {
    command::<A>().get_arguments().filter_map(Arg::get_long).map(String::from).collect()
}

/// Which words of a command that starts with `check` are its paths.
pub fn path_places(words: &[String]) -> Vec<usize> {
    let command = command::<Args>();
    let takes_next = |word: &str| {
        let spells = |arg: &Arg| {
            arg.get_long().is_some_and(|long| word == format!("--{long}"))
                || arg.get_short().is_some_and(|short| word == format!("-{short}"))
        };
        command.get_arguments().any(|arg| spells(arg) && arg.get_action().takes_values())
    };
    let (mut places, mut rest) = (Vec::new(), words.iter().enumerate().skip(1));
    while let Some((at, word)) = rest.next() {
        match word.as_str() {
            "--" => places.extend([at].into_iter().chain(rest.by_ref().map(|(at, _)| at))),
            word if takes_next(word) => _ = rest.next(),
            word if !word.starts_with('-') => places.push(at),
            _ => {}
        }
    }
    places
}
