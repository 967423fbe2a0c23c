//! An index of every eighth byte of a text, which takes only a few scans' time to build.
//!
//! The text is cut into samples of eight bytes. Wherever a string of at least fifteen bytes stands
//! in it, it covers a whole sample, and there are only eight ways in which it can lie across them.
//! For each way, the rarest of the samples that it would then cover gives the places to try.

const SAMPLE_BYTES: usize = 8;
/// At most. With fewer chains, those of a document stay in the processor's nearest cache.
const SAMPLES_PER_CHAIN: usize = 4;
/// Ends a chain of samples.
const NO_SAMPLE: u32 = u32::MAX;

/// The samples of a text, chained by their hash.
pub struct SampleIndex {
    /// There is a power of two of them.
    chains: Vec<Chain>,
    /// For each sample, the one before it in its chain.
    previous: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Chain {
    last: u32,
    length: u32,
}

impl SampleIndex {
    /// The length of the shortest string that can be sought.
    pub const MIN_SOUGHT_BYTES: usize = 2 * SAMPLE_BYTES - 1;

    pub fn new(text: &[u8]) -> Self {
        let (samples, _) = text.as_chunks::<SAMPLE_BYTES>();
        let empty = Chain {
            last: NO_SAMPLE,
            length: 0,
        };
        let mut chains = vec![empty; (samples.len() / SAMPLES_PER_CHAIN).next_power_of_two()];
        let mask = chains.len() - 1;
        // Each entry first holds its sample's chain. Hashing is far quicker in a pass of its own.
        let chain_of = |sample| (hash(sample) & mask) as u32;
        let mut previous: Vec<_> = samples.iter().map(chain_of).collect();
        for (number, entry) in (0..).zip(&mut previous) {
            let chain = &mut chains[*entry as usize];
            chain.length += 1;
            *entry = std::mem::replace(&mut chain.last, number);
        }
        Self { chains, previous }
    }

    /// Every position at which `sought` may start, in no order, and at most how many there are.
    pub fn candidates(&self, sought: &[u8]) -> (impl Iterator<Item = usize>, usize) {
        let rarest: [_; SAMPLE_BYTES] = std::array::from_fn(|skip| self.rarest(sought, skip));
        let count = rarest.iter().map(|(_, chain)| chain.length as usize).sum();
        let starts = rarest.into_iter().flat_map(move |(offset, chain)| {
            let is_sample = |number: &u32| *number != NO_SAMPLE;
            let before =
                move |number: &u32| Some(self.previous[*number as usize]).filter(is_sample);
            let numbers = std::iter::successors(Some(chain.last).filter(is_sample), before);
            numbers.filter_map(move |number| (number as usize * SAMPLE_BYTES).checked_sub(offset))
        });
        (starts, count)
    }

    /// The shortest chain of a sample of `sought`, if its first sample starts after `skip` bytes,
    /// and where in `sought` that sample is.
    fn rarest(&self, sought: &[u8], skip: usize) -> (usize, Chain) {
        let chain_of = |sample| self.chains[hash(sample) & (self.chains.len() - 1)];
        let (samples, _) = sought[skip..].as_chunks::<SAMPLE_BYTES>();
        let mut rarest = (skip, chain_of(&samples[0]));
        for (n, sample) in samples.iter().enumerate().skip(1) {
            if rarest.1.length as usize <= SAMPLES_PER_CHAIN {
                break;
            }
            let chain = chain_of(sample);
            if chain.length < rarest.1.length {
                rarest = (skip + n * SAMPLE_BYTES, chain);
            }
        }
        rarest
    }
}

/// Both halves of the product, so that every byte counts in the low bits.
fn hash(sample: &[u8; SAMPLE_BYTES]) -> usize {
    let product = u128::from(u64::from_le_bytes(*sample)) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) ^ product) as usize
}
