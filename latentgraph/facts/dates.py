"""Dates that are written with commas, as regular expressions."""

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{3,4}(?!\w|,\d{3})|\d{1,4}[ ]?(?:bce?|ad|ce)\b)"

# July 4, 1776 and Thursday, 4th of July, 1776
DATE = rf"(?i:(?:{_WEEKDAY},[ ]?)?(?:{_MONTH}[ _]?{_DAY}|{_DAY}[ ](?:of[ ])?{_MONTH}),[ ]?{_YEAR})"
# July, 1776
MONTH_AND_YEAR = rf"(?i:{_MONTH},[ ]?{_YEAR})"
