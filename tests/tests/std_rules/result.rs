use crate::{drain, weigh};

cases! {
    fn unwraps(x) {
        let (ok, error): (Result<f64, f64>, Result<f64, f64>) = (Ok(x[0]), Err(x[1]));
        weigh(&[
            ok.expect("ok") * error.expect_err("error"),
            ok.unwrap_or(x[2]) * error.unwrap_or(x[2]),
            error.unwrap_or_else(|e| e * x[3]) + error.unwrap_or_default(),
            ok.ok().unwrap() * error.err().unwrap(),
            ok.map_or(x[4], |v| v * v) + error.map_or_else(|e| e * x[5], |v| v),
            drain(ok.iter().copied()),
        ])
    }

    fn combines(x) {
        let (ok, error): (Result<f64, f64>, Result<f64, f64>) = (Ok(x[0]), Err(x[1]));
        let mut changed = ok;
        *changed.as_mut().unwrap() *= x[5];
        weigh(&[
            ok.map(|v| v * x[2]).map_err(|_| "error").unwrap(),
            error.map(|v| v * v).map_err(|e| e * x[3]).unwrap_err(),
            ok.and(error).unwrap_err() * error.or(ok).unwrap(),
            ok.and_then(|v| Ok(v * x[4])).unwrap(),
            error.or_else(|e| Ok::<f64, ()>(e * e)).unwrap(),
            changed.as_ref().copied().unwrap(),
            ok.map(Some).transpose().unwrap().unwrap(),
            if ok.is_ok_and(|v| v > 0.0) { x[2] } else { 0.0 },
        ])
    }

    fn looks_inside(x) {
        let (ok, error): (Result<Vec<f64>, f64>, Result<f64, f64>) = (Ok(x.to_vec()), Err(x[1]));
        let mut seen = 1.0;
        let ok = ok.inspect(|v| seen *= v[2]);
        let is_negative = error.inspect_err(|e| seen *= e).is_err_and(|e| e < 0.0);
        Some(x[3]).inspect(|v| seen *= v);
        let both = weigh(ok.as_deref().unwrap()) * weigh(&ok.as_ref().cloned().unwrap());
        if is_negative { seen * both } else { 0.0 }
    }
}
