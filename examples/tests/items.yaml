- id: leap
  signature: "is_leap(year: int) -> bool"
  description: True for every fourth year, except for centuries that 400 does not divide.
  code: |
    def is_leap(year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
  bugs:
    - hint: gets some centuries wrong
      code: |
        def is_leap(year):
            return year % 4 == 0
    - hint: treats all centuries alike
      code: |
        def is_leap(year):
            return year % 4 == 0 and year % 100 != 0

- id: median
  signature: "median(numbers: list[float]) -> float"
  description: The middle number by size or, for an even count, the mean of the middle two.
  code: |
    from statistics import median
  bugs:
    - hint: depends on the order of the list
      code: |
        def median(numbers):
            return (numbers[len(numbers) // 2] + numbers[(len(numbers) - 1) // 2]) / 2
    - hint: is wrong for an even count
      code: |
        from statistics import median_high as median

- id: clamp
  signature: "clamp(number: float, low: float, high: float) -> float"
  description: The number itself if it lies between low and high, or else the nearer of those two.
  code: |
    def clamp(number, low, high):
        return max(low, min(number, high))
  bugs:
    - hint: ignores one of the bounds
      code: |
        def clamp(number, low, high):
            return min(number, high)
