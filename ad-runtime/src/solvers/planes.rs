//! Linear maps of plain floats, on numbers of any order.

use crate::number::Number;

/// Applies a linear map to each coefficient of the numbers. In a pattern it counts as dense.
pub fn by_planes<N: Number>(vector: &mut [N], map: &dyn Fn(&mut [f64])) {
    if N::LANES == 0 {
        let mut plane = Vec::from_iter(vector.iter().map(|number| number.value()));
        map(&mut plane);
        let all = vector.iter().fold(N::ZERO, |all, &number| all.coupled_to(number));
        let mapped = plane.into_iter().map(|entry| N::constant(entry).coupled_to(all));
        return vector.iter_mut().zip(mapped).for_each(|(number, new)| *number = new);
    }
    let plane = |part: &dyn Fn(N) -> N::Lower| {
        let mut plane = Vec::from_iter(vector.iter().copied().map(part));
        by_planes(&mut plane, map);
        plane
    };
    let lower = plane(&N::lower);
    let lanes = Vec::from_iter((0..N::LANES).map(|lane| plane(&|number| number.lane(lane))));
    for (index, number) in vector.iter_mut().enumerate() {
        *number = N::from_lanes(lower[index], |lane| lanes[lane][index]);
    }
}
