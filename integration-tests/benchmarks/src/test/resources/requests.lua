-- For wrk: sends the requests of a file in turn. Each line is a path, a tab, and a header.
local requests, next_request = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local path, name, value = line:match('^(.-)\t(.-): (.*)$')
    requests[#requests + 1] = wrk.format('GET', path, { [name] = value })
  end
end

function request()
  next_request = next_request % #requests + 1
  return requests[next_request]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('RESULT %d %d %d %d %d', summary.requests, summary.duration, latency:percentile(99),
    errors.status, errors.connect + errors.read + errors.write))
end
