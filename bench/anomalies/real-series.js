// Real series from the npm package vega-datasets. `data` is its folder of that name.
export function realSeries(data) {
  const series = (name, file, delivered, amount, text, where = "true") => ({
    name,
    query: `select cast(${delivered} as date) as delivered, * from '${data}/${file}' where ${where}`,
    amount,
    text,
  });
  const flights = (name, where) =>
    series(name, "flights-3m.parquet", "date", "distance", "destination", `month(date) < 7 and ${where}`);
  const strikes = (name, unit, where) =>
    series(
      name,
      "birdstrikes.csv",
      `date_trunc('${unit}', "Flight Date")`,
      "Speed IAS in knots",
      "Origin State",
      where,
    );
  return [
    flights("US flights", "true"),
    flights("Flights from Chicago O'Hare", "origin = 'ORD'"),
    flights("Flights from Boston", "origin = 'BOS'"),
    flights("Flights from Burlington", "origin = 'BTV'"),
    series("A sample of flights", "flights-5k.json", "substr(date, 1, 10)", "distance", "origin"),
    strikes("Bird strikes, daily", "day", `year("Flight Date") >= 2001`),
    strikes("Bird strikes, weekly", "week", `year("Flight Date") >= 1996`),
    strikes("Bird strikes, monthly", "month"),
    series("Football matches", "football.json", "date", "home_score", "home_team", "date < '2015-07-01'"),
    series("S&P 500", "sp500-2000.csv", "date", "close", undefined, "year(date) in (2008, 2009)"),
    series("Weather in two cities", "weather.csv", "date", "wind", "location", "year(date) = 2014"),
    series("Hourly weather normals", "seattle-weather-hourly-normals.csv", "date", "pressure"),
    series("Unemployment, monthly", "unemployment-across-industries.json", "date", "count", "series"),
  ];
}
