//! A filtered leapfrog step of a spectral model. One buffer holds every time level of a field, and
//! the step writes through views of it that carry the field's metadata.

use ad_runtime::prelude::*;
use num_complex::Complex32;
use rayon::prelude::*;

pub const DT: f32 = 0.001;
/// How much the filter moves the older and the newer time level.
pub const FILTER: (f32, f32) = (0.01, 0.005);

/// The degree and the order of each spherical harmonic. It holds no floats, so it is inactive.
#[derive(Clone, Tangent)]
pub struct Spectrum {
    harmonics: Vec<(usize, usize)>,
}

#[derive(Clone, Tangent)]
pub struct Field<Data, Meta> {
    pub data: Data,
    spectrum: Meta,
}

pub type Owned = Field<Vec<Complex32>, Spectrum>;
pub type View<'a> = Field<&'a mut [Complex32], &'a Spectrum>;

/// Waves of 65 coefficients a time level.
pub fn waves(levels: usize, frequency: f32) -> Owned {
    let harmonics: Vec<_> = (0..10).flat_map(|m| (m..11).map(move |l| (l, m))).collect();
    let wave = |index| Complex32::from_polar(0.5, frequency * index as f32);
    Field {
        data: (0..levels * harmonics.len()).map(wave).collect(),
        spectrum: Spectrum { harmonics },
    }
}

#[differentiate]
pub fn time_levels(field: &mut Owned) -> Vec<View<'_>> {
    let spectrum = &field.spectrum;
    field.data.chunks_mut(spectrum.harmonics.len()).map(|data| Field { data, spectrum }).collect()
}

#[differentiate]
pub fn advance(old: &mut Complex32, new: &mut Complex32, tendency: &Complex32, dt: f32) {
    let middle = *new;
    let next = *old + dt * tendency;
    let update = *old - 2.0 * middle + next;
    *old = middle + FILTER.0 * update;
    *new = next - FILTER.1 * update;
}

#[differentiate]
fn leap(old: &mut View, new: &mut View, tendency: &[Complex32], dt: f32) {
    let levels = old.data.par_iter_mut().zip(new.data.par_iter_mut());
    levels.zip(tendency).for_each(|((old, new), tendency)| advance(old, new, tendency, dt));
}

#[differentiate]
pub fn step(field: &mut Owned, tendency: &Owned) {
    let mut levels = time_levels(field);
    let [old, new, ..] = &mut levels[..] else { panic!("a leapfrog needs two time levels") };
    leap(old, new, &tendency.data, DT);
}
