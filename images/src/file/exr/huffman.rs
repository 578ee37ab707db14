//! The Huffman code within PIZ.
//!
//! The code is canonical, and longer codes are smaller numbers. So the next bits give a code's length
//! by comparison, and the length gives its symbol by subtraction, however many symbols there are.

use super::piz::{Damage, take};

/// No real code is longer: it would take more words than the largest image has.
const LONGEST: usize = 48;
/// The bits that index the table of lengths, which stays in the first cache.
const PREFIX: usize = 12;
/// Every word, and the symbol for a run.
const MOST_SYMBOLS: u32 = (1 << 16) + 1;
/// A run takes at least 9 bits, and gives at most 255 words.
const MOST_WORDS_PER_BIT: usize = 29;

/// The `count` words that `bytes` hold.
pub fn decode(mut bytes: &[u8], count: usize) -> Result<Vec<u16>, Damage> {
    let header: [u8; 20] = take(&mut bytes)?;
    let [first, last, _, bit_count, _] = bytemuck::cast::<_, [u32; 5]>(header).map(u32::from_le);
    if first > last || last >= MOST_SYMBOLS {
        return Err(Damage::Table);
    }
    let mut bits = Bits::new(bytes);
    let code = Code::new(first, &lengths(&mut bits, (last - first) as usize + 1)?)?;
    let (data, bit_count) = (bytes.get(bits.position().div_ceil(8)..), bit_count as usize);
    let data = data.and_then(|data| data.get(..bit_count.div_ceil(8))).ok_or(Damage::Short)?;
    if count.div_ceil(MOST_WORDS_PER_BIT) > bit_count {
        return Err(Damage::Short);
    }

    let (mut bits, mut words, mut at) = (Bits::new(data), vec![0; count], 0);
    while let Some(word) = words.get_mut(at) {
        let symbol = code.next(&mut bits);
        if symbol != last {
            *word = symbol as u16;
            at += 1;
        } else {
            // The last symbol repeats the word before it.
            let (done, rest) = words.split_at_mut(at);
            let run = rest.get_mut(..bits.read(8)).ok_or(Damage::Words)?;
            run.fill(*done.last().filter(|_| bits.position() <= bit_count).ok_or(Damage::Words)?);
            at += run.len();
        }
    }
    if bits.position() == bit_count { Ok(words) } else { Err(Damage::Words) }
}

/// The length of each symbol's code, or 0 if it has none.
fn lengths(bits: &mut Bits, symbols: usize) -> Result<Vec<u8>, Damage> {
    let mut lengths = Vec::with_capacity(symbols);
    while lengths.len() < symbols {
        match bits.read(6) {
            length @ ..=LONGEST => lengths.push(length as u8),
            short_gap @ 59..=62 => lengths.resize(lengths.len() + short_gap - 57, 0),
            63 => lengths.resize(lengths.len() + bits.read(8) + 6, 0),
            _ => return Err(Damage::Table),
        }
    }
    if lengths.len() == symbols { Ok(lengths) } else { Err(Damage::Table) }
}

/// A whole tree, so that any bits start with a code.
struct Code {
    /// The shortest code that starts with each prefix.
    shortest: [u8; 1 << PREFIX],
    /// For each length, its least code, in the highest bits. One with no codes has its neighbour's.
    least: [u64; LONGEST + 1],
    /// For each length, the place of its first symbol.
    starts: [usize; LONGEST + 1],
    /// The symbols in the order of their codes.
    symbols: Vec<u32>,
}

impl Code {
    fn new(first: u32, lengths: &[u8]) -> Result<Self, Damage> {
        let mut counts = [0; LONGEST + 1];
        lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
        let (mut least, mut starts) = ([0; LONGEST + 1], [0; LONGEST + 1]);
        let (mut code, mut total) = (0, 0);
        for length in (1..=LONGEST).rev() {
            (least[length], starts[length]) = ((code as u64) << (64 - length), total);
            total += counts[length];
            code += counts[length];
            // In a whole tree, every node has a sibling and there is one root.
            if code % 2 == 1 || length == 1 && code != 2 {
                return Err(Damage::Table);
            }
            code /= 2;
        }
        let (mut symbols, mut next) = (vec![0; total], starts);
        for (symbol, &length) in (first..).zip(lengths).filter(|(_, length)| **length > 0) {
            symbols[next[usize::from(length)]] = symbol;
            next[usize::from(length)] += 1;
        }
        let mut code = Self { shortest: [0; 1 << PREFIX], least, starts, symbols };
        let mut length = (1..=LONGEST).find(|&length| counts[length] > 0).unwrap_or(LONGEST);
        for prefix in (0..1 << PREFIX).rev() {
            length = code.length((prefix as u64) << (64 - PREFIX) | u64::MAX >> PREFIX, length);
            code.shortest[prefix] = length as u8;
        }
        Ok(code)
    }

    /// The length of the code that `ahead` starts with, which is known to be `length` or more.
    #[inline]
    fn length(&self, ahead: u64, mut length: usize) -> usize {
        while ahead < self.least[length] {
            length += 1;
        }
        length
    }

    #[inline]
    fn next(&self, bits: &mut Bits) -> u32 {
        let ahead = bits.peek();
        let length = self.length(ahead, self.shortest[(ahead >> (64 - PREFIX)) as usize].into());
        bits.skip(length);
        let rank = (ahead - self.least[length]) >> (64 - length);
        self.symbols[self.starts[length] + rank as usize]
    }
}

/// Reads the highest bit of each byte first, and zeros past the end.
struct Bits<'a> {
    bytes: &'a [u8],
    /// The bytes that have been counted into `ahead`.
    taken: usize,
    /// The next bits, from the highest down.
    ahead: u64,
    /// How many of them are sure to be there.
    count: usize,
}

impl<'a> Bits<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, taken: 0, ahead: 0, count: 0 }
    }

    /// At least 56 bits, from the highest down.
    #[inline]
    fn peek(&mut self) -> u64 {
        let rest = self.bytes.get(self.taken..).unwrap_or_default();
        let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        let next = rest.first_chunk().copied().unwrap_or_else(padded);
        self.ahead |= u64::from_be_bytes(next) >> self.count;
        self.taken += (63 - self.count) / 8;
        self.count |= 56;
        self.ahead
    }

    #[inline]
    fn skip(&mut self, count: usize) {
        self.ahead <<= count;
        self.count -= count;
    }

    #[inline]
    fn read(&mut self, count: usize) -> usize {
        let number = self.peek() >> (64 - count);
        self.skip(count);
        number as usize
    }

    fn position(&self) -> usize {
        8 * self.taken - self.count
    }
}
