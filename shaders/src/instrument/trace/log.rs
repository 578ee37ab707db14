//! The buffer that traced invocations write to.
//!
//! Its first row counts the invocations, and each then has rows of its own. A store takes a software
//! driver far longer to compile than arithmetic does, so sites that run one after another are stored
//! together, a row at a time: a tag for the first site and their number, and then their words.

use super::LogPoint;
use crate::instrument::{
    LOG,
    controls::{Control, Panel},
};
use crate::spirv::{Editor, FLOAT, UINT, Value, ids};
use d3d11::Stage;
use rspirv::spirv::{BuiltIn, Op, Scope, StorageClass, Word};

/// The words in a row.
const ROW: usize = 4;
/// The words that a batch grows to before it is stored anyway.
const BATCH_WORDS: usize = 64;
/// The bits of a tag that count sites.
const COUNT_BITS: u32 = 8;
/// Robust buffer access drops stores this many rows out.
const NOWHERE: u32 = 0x0400_0000;

/// A [`LogPoint`] and the words that it logged once.
pub type Event<'a> = (usize, &'a [u32]);

/// The words of a log that has `log_words` for each of some invocations.
pub fn log_size(invocations: u32, log_words: u32) -> usize {
    ROW + invocations as usize * log_words as usize
}

/// The events of each invocation in a log.
pub fn read_log<'a>(sites: &[LogPoint], log: &'a [u32], log_words: u32) -> Vec<Vec<Event<'a>>> {
    let Some((&[count, ..], log)) = log.split_first_chunk::<ROW>() else { return Vec::new() };
    let events = |own: &'a [u32]| {
        let (mut events, mut at) = (Vec::new(), 0);
        while let Some(&tag @ 1..) = own.get(at) {
            at += 1;
            let batch = sites.iter().enumerate().skip((tag >> COUNT_BITS) as usize);
            for (number, site) in batch.take(tag as usize % (1 << COUNT_BITS)) {
                events.extend(own.get(at..at + site.words as usize).map(|words| (number, words)));
                at += site.words as usize;
            }
            at = at.next_multiple_of(ROW);
        }
        events
    };
    log.chunks(log_words as usize / ROW * ROW).take(count as usize).map(events).collect()
}

/// Whether each invocation in a log came so near the end of its space that it may have lost events.
pub fn are_full(log: &[u32], log_words: u32) -> impl Iterator<Item = bool> {
    // A batch is under twice its limit, and the last that fitted starts with a tag.
    let own = log.get(ROW..).unwrap_or_default().chunks(log_words as usize / ROW * ROW);
    own.map(|words| words.iter().rev().take(4 * BATCH_WORDS).any(|&word| word != 0))
}

pub struct Log {
    buffer: Word,
    /// The next row of this invocation, and the row past its last.
    cursor: Word,
    end: Word,
    pub sites: Vec<LogPoint>,
    /// The sites that have been stored, and the words of the rest.
    stored: usize,
    pending: Vec<Value>,
}

impl Log {
    pub fn new(editor: &mut Editor) -> Self {
        Self {
            buffer: editor.storage_rows(LOG, ROW as u32),
            cursor: editor.private_word(),
            end: editor.private_word(),
            sites: Vec::new(),
            stored: 0,
            pending: Vec::new(),
        }
    }

    /// Claims a part of the log if this is a traced invocation.
    pub fn open(&self, editor: &mut Editor, panel: Panel) {
        let identity = match editor.stage() {
            Stage::Vertex => [BuiltIn::VertexIndex, BuiltIn::InstanceIndex]
                .map(|it| editor.built_in(it, UINT, 1))
                .to_vec(),
            Stage::Pixel => {
                let position = editor.built_in(BuiltIn::FragCoord, FLOAT, 4);
                let pixel = editor.apply(Op::ConvertFToU, UINT, &[position]);
                (0..2).map(|lane| editor.lane(pixel, lane)).collect()
            }
            Stage::Compute => {
                let thread = editor.built_in(BuiltIn::GlobalInvocationId, UINT, 3);
                (0..3).map(|lane| editor.lane(thread, lane)).collect()
            }
            // Every invocation is traced, as far as the log has room.
            Stage::Hull | Stage::Domain | Stage::Geometry => Vec::new(),
        };
        let mut distance = editor.uint(0);
        for (own, control) in
            identity.into_iter().zip([Control::TracedX, Control::TracedY, Control::TracedZ])
        {
            let wanted = panel.read(editor, control);
            let apart = editor.binary(Op::BitwiseXor, own, wanted);
            distance = editor.binary(Op::BitwiseOr, distance, apart);
        }
        let traced = editor.test_with(Op::IEqual, distance, 0);
        let [zero, one, scope] = [0, 1, Scope::Device as u32].map(|word| editor.uint(word));
        let claimed = editor.select(traced, one, zero);
        let counter =
            editor.word_pointer(StorageClass::StorageBuffer, self.buffer, &[zero.id, zero.id]);
        let ty = editor.vector_type(UINT, 1);
        let ticket = Value {
            id: editor.emit(Op::AtomicIAdd, ty, ids(&[counter, scope.id, zero.id, claimed.id])),
            ..zero
        };
        let words = panel.read(editor, Control::LogWords);
        let rows = editor.binary_with(Op::UDiv, words, ROW as u32);
        let start = editor.binary(Op::IMul, ticket, rows);
        let start = editor.binary(Op::IAdd, start, one);
        let end = editor.binary(Op::IAdd, start, rows);
        let end = editor.select(traced, end, zero);
        editor.store(self.cursor, start);
        editor.store(self.end, end);
    }

    /// Adds a site to the batch, which must be flushed before the flow can leave it.
    pub fn add(&mut self, editor: &mut Editor, site: LogPoint, values: &[Value]) {
        self.sites.push(site);
        for &value in values {
            let bits = editor.cast(value, UINT);
            self.pending.extend((0..bits.lanes).map(|lane| editor.lane(bits, lane)));
        }
        if self.pending.len() >= BATCH_WORDS {
            self.flush(editor);
        }
    }

    pub fn flush(&mut self, editor: &mut Editor) {
        let count = self.sites.len() - self.stored;
        if count == 0 {
            return;
        }
        let mut words = vec![editor.uint((self.stored << COUNT_BITS | count) as u32)];
        words.append(&mut self.pending);
        words.resize(words.len().next_multiple_of(ROW), editor.uint(0));
        self.stored = self.sites.len();

        let (cursor, end) = (editor.load_word(self.cursor), editor.load_word(self.end));
        let next = editor.binary_with(Op::IAdd, cursor, (words.len() / ROW) as u32);
        let (fits, nowhere) = (editor.test(Op::ULessThanEqual, next, end), editor.uint(NOWHERE));
        let base = editor.select(fits, cursor, nowhere);
        // Once it is full, the cursor stays out of bounds, however long a loop runs.
        let next = editor.select(fits, next, nowhere);
        editor.store(self.cursor, next);
        let row_type = editor.vector_type(UINT, ROW as u32);
        let pointer_type = editor.pointer_type(StorageClass::StorageBuffer, row_type);
        for (offset, row) in (0..).zip(words.chunks(ROW)) {
            let chain =
                [self.buffer, editor.uint(0).id, editor.binary_with(Op::IAdd, base, offset).id];
            let (pointer, row) =
                (editor.emit(Op::AccessChain, pointer_type, ids(&chain)), editor.gather(row));
            editor.store(pointer, row);
        }
    }
}
