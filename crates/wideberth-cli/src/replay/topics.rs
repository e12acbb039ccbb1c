//! Which of a bag's topics the service listens to.

use std::collections::{BTreeMap, BTreeSet};

use wideberth_service::Event;
use wideberth_service::wire::{self, Input, Topic};
use wideberth_settings::Settings;

use super::bag::Message;

const MOST_GRIDS: usize = 32;

pub(super) struct Topics {
    pub(super) namespace: String,
    remappings: Vec<(String, String)>,
    inputs: Vec<Input>,
    /// The topics on which each keep-out filter announces its mask.
    announcements: Vec<String>,
    /// The last grid on each topic, which a filter may yet announce.
    grids: BTreeMap<String, Vec<u8>>,
    pub(super) seen: BTreeSet<String>,
}

impl Topics {
    pub(super) fn new(
        settings: &Settings,
        namespace: &str,
        remappings: &[(String, String)],
    ) -> Self {
        let mut topics = Self {
            namespace: namespace.trim_matches('/').into(),
            remappings: remappings.into(),
            inputs: Vec::new(),
            announcements: Vec::new(),
            grids: BTreeMap::new(),
            seen: BTreeSet::new(),
        };
        let clicked =
            settings.wiring.nav2.then(|| Input { name: "goal_pose".into(), topic: Topic::Goal(0) });
        let inputs = wire::inputs(settings).into_iter().chain(clicked);
        topics.inputs =
            inputs.map(|input| Input { name: topics.resolve(&input.name), ..input }).collect();
        topics.announcements =
            settings.filters.iter().map(|filter| topics.resolve(&filter.info_topic)).collect();
        topics
    }

    pub(super) fn ignore_the_map(&mut self) {
        self.inputs.retain(|input| !matches!(input.topic, Topic::Map(0) | Topic::MapUpdate(0)));
    }

    /// The name in the bag of one of the planner's topics.
    pub(super) fn resolve(&self, name: &str) -> String {
        let full = |name: &str| match name.starts_with('/') {
            true => name.into(),
            false => format!("/{}/{name}", self.namespace).replace("//", "/"),
        };
        let remapped = self.remappings.iter().find(|(from, _)| full(from) == full(name));
        remapped.map_or(full(name), |(_, to)| full(to))
    }

    /// The names of the inputs of this kind, if the bag has had none of them.
    pub(super) fn lacking(&self, is_of_kind: impl Fn(Topic) -> bool) -> Option<String> {
        let names: Vec<&str> = self
            .inputs
            .iter()
            .filter(|input| is_of_kind(input.topic))
            .map(|input| &*input.name)
            .collect();
        (!names.is_empty() && !names.iter().any(|&name| self.seen.contains(name)))
            .then(|| names.join(" or "))
    }

    /// What a message on the topic `name` is to the service.
    pub(super) fn events(&mut self, name: &str, message: &Message<'_>) -> Vec<Event> {
        let is_wanted =
            |input: &&Input| input.name == name && input.topic.message_type() == message.kind;
        let wanted = self.inputs.iter().filter(is_wanted);
        let mut events: Vec<Event> =
            wanted.map(|input| wire::decode(input.topic, &message.bytes())).collect();
        if message.kind == "nav2_msgs/msg/CostmapFilterInfo" {
            events.extend(self.follow_filter(name, &message.bytes()));
        }
        // A mask may be recorded before the message that announces its topic.
        let has_room = self.grids.len() < MOST_GRIDS || self.grids.contains_key(name);
        if message.kind == Topic::Map(0).message_type()
            && !self.announcements.is_empty()
            && has_room
        {
            self.grids.insert(name.into(), message.bytes().into_owned());
        }
        events
    }

    /// Listens to the topic of the mask that a filter's message announces.
    fn follow_filter(&mut self, name: &str, bytes: &[u8]) -> Vec<Event> {
        let filter = self.announcements.iter().position(|announcement| announcement == name);
        let (Some(filter), Ok(mask)) = (filter, wire::mask_topic(bytes)) else { return Vec::new() };
        let input = Input { name: self.resolve(&mask), topic: Topic::of_filter(filter) };
        if self.inputs.contains(&input) {
            return Vec::new();
        }
        let held = self.grids.get(&input.name).map(|bytes| wire::decode(input.topic, bytes));
        let events = [Event::Announced(input.topic)].into_iter().chain(held).collect();
        self.inputs.retain(|other| other.topic != input.topic);
        self.inputs.push(input);
        events
    }
}
