//! Reads rosbag2 recordings as a stream: MCAP or SQLite, whole, compressed or cut short.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use mcap::records::Record;
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use rusqlite::{Connection, OpenFlags};
use wideberth_map::note_input;

const ZSTD: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The largest record or message: a map at the limit of cells, with room to spare.
const LARGEST: usize = 512 << 20;

pub(super) struct Message<'a> {
    pub(super) topic: &'a str,
    pub(super) kind: &'a str,
    /// When it was recorded.
    pub(super) time: Duration,
    stored: &'a [u8],
}

impl Message<'_> {
    /// Its CDR. One that cannot be unpacked is given as it is, for the decoder to refuse.
    pub(super) fn bytes(&self) -> Cow<'_, [u8]> {
        let unpack = || {
            let mut bytes = Vec::new();
            zstd::Decoder::new(self.stored)
                .ok()?
                .take(LARGEST as u64)
                .read_to_end(&mut bytes)
                .ok()
                .map(|_| bytes)
        };
        self.stored.starts_with(&ZSTD).then(unpack).flatten().map_or(self.stored.into(), Cow::Owned)
    }
}

type Visit<'a> = dyn FnMut(Message<'_>) -> Result<()> + 'a;
/// What stopped a file from being read to its end.
type Damage = Option<String>;

/// Calls `visit` with each message, in the order recorded. A damaged file gives a warning.
pub(super) fn read(bag: &Path, visit: &mut Visit<'_>) -> Result<()> {
    note_input(&if bag.is_dir() { bag.join("metadata.yaml") } else { bag.into() })?;
    for path in files_of(bag)? {
        note_input(&path)?;
        if let Some(damage) =
            read_file(&path, true, visit).with_context(|| path.display().to_string())?
        {
            let path = path.display();
            crate::console::warn(format_args!(
                "{path} is truncated or damaged ({damage}); what came before was replayed"
            ));
        }
    }
    Ok(())
}

fn files_of(bag: &Path) -> Result<Vec<PathBuf>> {
    let bag = if bag.ends_with("metadata.yaml") { &bag.with_file_name(".") } else { bag };
    if !bag.is_dir() {
        return Ok(vec![bag.into()]);
    }
    let is_storage = |path: &PathBuf| {
        [".mcap", ".db3"]
            .iter()
            .any(|end| path.to_string_lossy().trim_end_matches(".zstd").ends_with(end))
    };
    let mut files: Vec<PathBuf> =
        bag.read_dir()?.flatten().map(|entry| entry.path()).filter(is_storage).collect();
    // Playing a compressed bag leaves the unpacked file beside it.
    files.retain(|path| {
        path.extension().is_none_or(|end| end != "zstd") || !path.with_extension("").exists()
    });
    ensure!(!files.is_empty(), "{}: holds no .mcap or .db3 file", bag.display());
    // Shorter first, so that part 10 comes after part 9.
    files.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(files)
}

fn read_file(path: &Path, may_unpack: bool, visit: &mut Visit<'_>) -> Result<Damage> {
    let mut file = File::open(path).context("cannot be read")?;
    let mut magic = Vec::new();
    file.by_ref().take(16).read_to_end(&mut magic)?;
    file.rewind()?;
    if magic.starts_with(mcap::MAGIC) {
        read_mcap(file, visit)
    } else if magic.starts_with(b"SQLite format 3") {
        read_sqlite(path, visit)
    } else if magic.starts_with(&ZSTD) && may_unpack {
        let mut unpacked = tempfile::NamedTempFile::new()?;
        let damage = io::copy(&mut zstd::Decoder::new(file)?, &mut unpacked)
            .err()
            .map(|error| error.to_string());
        Ok(read_file(unpacked.path(), false, visit)?.or(damage))
    } else {
        bail!("is not a rosbag2 recording in MCAP or SQLite")
    }
}

fn read_mcap(mut file: File, visit: &mut Visit<'_>) -> Result<Damage> {
    let mut reader = LinearReader::new_with_options(
        LinearReaderOptions::default().with_record_length_limit(LARGEST),
    );
    let mut schemas = HashMap::new();
    let mut channels = HashMap::new();
    while let Some(event) = reader.next_event() {
        let record = match event {
            Ok(LinearReadEvent::ReadRequest(wanted)) => {
                let read = file.read(reader.insert(wanted.clamp(1 << 16, 1 << 24)))?;
                reader.notify_read(read);
                continue;
            }
            Ok(LinearReadEvent::Record { data, opcode }) => mcap::parse_record(opcode, data),
            Err(error) => Err(error),
        };
        match record {
            Ok(Record::Schema { header, .. }) => drop(schemas.insert(header.id, header.name)),
            Ok(Record::Channel(channel)) => drop(channels.insert(channel.id, channel)),
            Ok(Record::Message { header, data }) => {
                let Some(channel) = channels.get(&header.channel_id) else { continue };
                let kind = schemas.get(&channel.schema_id).map_or("", String::as_str);
                visit(Message {
                    topic: &channel.topic,
                    kind,
                    time: Duration::from_nanos(header.log_time),
                    stored: &data,
                })?;
            }
            Ok(_) => {}
            Err(error) => return Ok(Some(error.to_string())),
        }
    }
    Ok(None)
}

fn read_sqlite(path: &Path, visit: &mut Visit<'_>) -> Result<Damage> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // This lets SQLite read a file that is shorter than its header says. Nothing is written.
    database.execute_batch("PRAGMA writable_schema = ON")?;
    // In the order of the rows, which needs no index: an index's pages may be the ones lost.
    let query = "SELECT name, type, timestamp, data FROM messages CROSS JOIN topics ON topics.id = topic_id ORDER BY messages.id";
    let mut statement = database.prepare(query).context("is not a rosbag2 database")?;
    let mut rows = statement.query([])?;
    loop {
        let row = match rows.next() {
            Ok(Some(row)) => row,
            Ok(None) => break,
            Err(error) => return Ok(Some(error.to_string())),
        };
        let topic = row.get_ref(0)?.as_str()?;
        let kind = row.get_ref(1)?.as_str()?;
        let stored = row.get_ref(3)?.as_blob();
        let (Ok(time), Ok(stored)) = (row.get::<_, i64>(2), stored) else {
            return Ok(Some("a row is incomplete".into()));
        };
        visit(Message { topic, kind, time: Duration::from_nanos(time.max(0) as u64), stored })?;
    }
    // The header holds the size of a page and their number.
    let mut header = [0; 32];
    File::open(path)?.read_exact(&mut header)?;
    let promised = u64::from(u16::from_be_bytes([header[16], header[17]]))
        * u64::from(u32::from_be_bytes([header[28], header[29], header[30], header[31]]));
    Ok((path.metadata()?.len() < promised).then(|| "its end is missing".into()))
}
