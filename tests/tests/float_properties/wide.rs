//! Numbers that neither overflow nor underflow, so that an oracle can be the textbook's formula.

use std::ops::{Add, Div, Mul, Neg};

/// A sign and a logarithm. It is good to about twelve digits over the range of `f64`.
#[derive(Clone, Copy)]
pub struct Wide {
    sign: f64,
    log: f64,
}

pub fn wide(value: f64) -> Wide {
    Wide { sign: value.signum(), log: value.abs().ln() }
}

pub fn exp(log: f64) -> Wide {
    Wide { sign: 1.0, log }
}

impl Wide {
    pub fn narrow(self) -> f64 {
        self.sign * self.log.exp()
    }

    pub fn pow(self, power: f64) -> Wide {
        let log = if power == 0.0 { 0.0 } else { self.log * power };
        Wide { sign: self.sign.powf(power), log }
    }
}

impl Add for Wide {
    type Output = Wide;

    fn add(self, other: Wide) -> Wide {
        let (large, small) = if self.log < other.log { (other, self) } else { (self, other) };
        let gap = if small.log == large.log { 0.0 } else { small.log - large.log };
        Wide { log: large.log + (large.sign * small.sign * gap.exp()).ln_1p(), ..large }
    }
}

impl Mul for Wide {
    type Output = Wide;

    fn mul(self, other: Wide) -> Wide {
        Wide { sign: self.sign * other.sign, log: self.log + other.log }
    }
}

impl Div for Wide {
    type Output = Wide;

    fn div(self, other: Wide) -> Wide {
        Wide { sign: self.sign * other.sign, log: self.log - other.log }
    }
}

impl Neg for Wide {
    type Output = Wide;

    fn neg(self) -> Wide {
        Wide { sign: -self.sign, ..self }
    }
}
