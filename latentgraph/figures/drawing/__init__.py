"""The parts that figures are drawn from: style, text, layout and panels."""
