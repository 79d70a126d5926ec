"""Tables, plain-words answers, plots and the HTML report, all made from a result's plain data."""
