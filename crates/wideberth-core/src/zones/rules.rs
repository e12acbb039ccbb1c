use std::collections::BTreeSet;
use std::sync::Arc;

use super::station::Station;
use super::zone::{Zone, ZoneKind};
use crate::Error;

/// The most zones of one site.
pub const MAX_ZONES: usize = 1000;

/// The rules of a site: its zones, and its stations with their approaches. It is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zones {
    zones: Arc<[Zone]>,
    stations: Arc<[Station]>,
}

impl Zones {
    /// Refuses a repeated name, and more than [`MAX_ZONES`].
    pub fn new(zones: Vec<Zone>) -> Result<Self, Error> {
        Error::check_range("the number of zones", zones.len() as f64, 0.0, MAX_ZONES as f64)?;
        match first_repeat(zones.iter().map(Zone::name)) {
            Some(name) => Err(Error::Zone { name, cause: "another zone has that name".into() }),
            None => Ok(Self { zones: zones.into(), stations: Arc::default() }),
        }
    }

    /// The same zones with these stations. It refuses a repeated name, and two approaches to one pose.
    pub fn with_stations(&self, mut stations: Vec<Station>) -> Result<Self, Error> {
        stations.iter().try_for_each(Station::validate)?;
        for zone in self.iter().filter(|zone| matches!(zone.kind(), ZoneKind::OneWay(_))) {
            stations.iter_mut().for_each(|station| station.square_approach(zone));
        }
        let approached: Vec<&Station> =
            stations.iter().filter(|it| it.approach.is_some()).collect();
        for (index, station) in approached.iter().enumerate() {
            if let Some(other) = approached[..index].iter().find(|other| station.contradicts(other))
            {
                let cause =
                    format!("`{}` has the same pose and another approach; keep one", other.name);
                return Err(Error::Station { name: station.name.clone(), cause });
            }
        }
        match first_repeat(stations.iter().map(|station| station.name.as_str())) {
            Some(name) => Err(Error::Station { name, cause: "another place has that name".into() }),
            None => Ok(Self { zones: self.zones.clone(), stations: stations.into() }),
        }
    }

    /// The rules of both.
    pub fn joined(&self, other: &Self) -> Result<Self, Error> {
        Self::new([&self[..], &other[..]].concat())?
            .with_stations([self.stations(), other.stations()].concat())
    }

    /// In the order in which they were given.
    pub fn stations(&self) -> &[Station] {
        &self.stations
    }
}

fn first_repeat<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut seen = BTreeSet::new();
    names.find(|name| !seen.insert(*name)).map(str::to_owned)
}

impl std::ops::Deref for Zones {
    type Target = [Zone];

    fn deref(&self) -> &[Zone] {
        &self.zones
    }
}
