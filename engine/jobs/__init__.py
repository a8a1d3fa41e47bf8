"""From a source file to an export, one line or thousands: what the commands, the API and the window all call."""
