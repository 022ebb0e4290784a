//! Draws a fit as an SVG.

use plotters::prelude::*;
use std::error::Error;

/// The samples are sorted by `x`, and positive.
pub fn draw(
    path: &str,
    samples: &[(f64, f64)],
    start: impl Fn(f64) -> f64,
    fit: impl Fn(f64) -> f64,
) -> Result<(), Box<dyn Error>> {
    let &[(left, _), .., (right, _)] = samples else { return Err("too few samples".into()) };
    let top = 1.1 * samples.iter().fold(0.0, |top, &(_, y)| y.max(top));

    let page = SVGBackend::new(path, (720, 300)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(14)
        .x_label_area_size(22)
        .y_label_area_size(32)
        .build_cartesian_2d(left..right, 0.0..top)?;
    chart.configure_mesh().disable_mesh().label_style(("sans-serif", 15)).draw()?;

    let dot = RGBColor(70, 70, 70).filled();
    chart
        .draw_series(samples.iter().map(|&at| Circle::new(at, 2, dot)))?
        .label("samples")
        .legend(move |(x, y)| Circle::new((x + 10, y), 2, dot));
    let curves: [(_, _, &dyn Fn(f64) -> f64); 2] =
        [("start", RGBColor(230, 160, 60), &start), ("fit", RGBColor(0, 110, 190), &fit)];
    for (name, colour, curve) in curves {
        let (pen, xs) = (colour.stroke_width(2), samples.iter().map(|&(x, _)| x));
        chart
            .draw_series(LineSeries::new(xs.map(|x| (x, curve(x))), pen))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font(("sans-serif", 16))
        .draw()?;
    Ok(page.present()?)
}
