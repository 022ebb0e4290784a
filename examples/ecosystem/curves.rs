//! Draws named curves as an SVG.

use plotters::prelude::*;
use std::error::Error;

/// Draws to the path that is the program's argument, or else to `name` in the temporary folder.
pub fn draw(name: &str, curves: &[(&str, Vec<(f64, f64)>)]) -> Result<(), Box<dyn Error>> {
    // A test runner passes its filters and options, which are no paths to draw to.
    let given = std::env::args().nth(1).filter(|path| path.ends_with(".svg"));
    let path = given.map_or_else(|| std::env::temp_dir().join(name), Into::into);
    let span = |coordinate: fn(&(f64, f64)) -> f64| {
        let all = || curves.iter().flat_map(|curve| &curve.1).map(coordinate);
        all().fold(f64::INFINITY, f64::min)..all().fold(f64::NEG_INFINITY, f64::max)
    };

    let page = SVGBackend::new(&path, (720, 300)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(14)
        .x_label_area_size(22)
        .y_label_area_size(40)
        .build_cartesian_2d(span(|point| point.0), span(|point| point.1))?;
    chart.configure_mesh().disable_mesh().label_style(("sans-serif", 15)).draw()?;
    let colours = [RGBColor(230, 160, 60), RGBColor(0, 110, 190), RGBColor(70, 70, 70)];
    for ((label, points), colour) in curves.iter().zip(colours) {
        let pen = colour.stroke_width(2);
        chart
            .draw_series(LineSeries::new(points.iter().copied(), pen))?
            .label(*label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    let corner = SeriesLabelPosition::UpperLeft;
    chart.configure_series_labels().position(corner).label_font(("sans-serif", 16)).draw()?;
    page.present()?;
    println!("drew {}", path.display());
    Ok(())
}
