"""Sets that kernel rules shatter, certified in exact or ball arithmetic."""
