-- Requests for wrk. Arguments: the kind of load, and a prefix that keeps this run's payment ids distinct.
local kind, run, fixed
local n = 1000000000
local MARK = "##########"

-- Ids have one length, so a request is two ready halves around a number.
local function template(path, body)
  local text = wrk.format("POST", path, nil, body)
  local at = text:find(MARK, 1, true)
  local head, tail = text:sub(1, at - 1), text:sub(at + #MARK)
  return function(number) return head .. number .. tail end
end

local route, report, pick

function init(args)
  kind, run = args[1], args[2]
  wrk.headers["Authorization"] = "Bearer " .. os.getenv("PAYDRAW_TOKEN")
  fixed = wrk.format("POST")
  wrk.headers["Content-Type"] = "application/json"
  local id = '"' .. run .. "-" .. MARK .. '"'
  local payment = '{"id":' .. id .. ',"amount":1999,"currency":"CNY","method":"alipay"}'
  route = template(kind == "mixed" and "/v1/route" or wrk.path, payment)
  pick = template("/v1/pick", payment)
  report = template("/v1/report", '{"paymentId":' .. id .. ',"attempt":1,"outcome":"success","latencyMs":120}')
end

local step = 0

-- Payments are routed and reported a little later, among picks, refusals and an operator's reads.
local function mixed()
  step = step + 1
  if step % 5000 == 0 then return wrk.format("GET", "/metrics") end
  if step % 1000 == 0 then return wrk.format("GET", "/v1/status") end
  if step % 500 == 0 then return wrk.format("POST", "/v1/route", nil, "{") end
  if step % 3 == 0 then return pick(n) end
  if step % 3 == 1 and n > 1000001000 then return report(n - 1000) end
  n = n + 1
  return route(n)
end

function request()
  if kind == "bare" then return fixed end
  if kind == "mixed" then return mixed() end
  n = n + 1
  return route(n)
end

function done(summary)
  local errors = summary.errors
  print(string.format('{"requests":%d,"seconds":%f,"refused":%d,"lost":%d}', summary.requests,
    summary.duration / 1e6, errors.status, errors.connect + errors.read + errors.write + errors.timeout))
end
