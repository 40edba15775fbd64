//! HTML and SVG of houserule books, screens, sheets and charts.
