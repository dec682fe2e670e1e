def rows(frame):
    """Plain values, with None for every kind of missing one."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
