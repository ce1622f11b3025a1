"""The repair loop: observe, choose, attempt, judge, report."""
