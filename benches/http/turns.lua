-- For wrk, with one thread: admits Turns for some seconds, settles each, and stops once the last is settled.

local ffi = require("ffi")
ffi.cdef("struct timeval { long seconds, microseconds; }; int gettimeofday(struct timeval *, void *);")
local clock = ffi.new("struct timeval")

local function now()
  ffi.C.gettimeofday(clock, nil)
  return tonumber(clock.seconds) + tonumber(clock.microseconds) / 1e6
end

local ADMIT = '{"op":"turn.admit","goal":"g%d","reserve":{"tokens":8000}}'
local WRITEBACK = '{"op":"turn.writeback","goal":"%s","turn":"%s","outcome":"progress","usage":{"tokens":5200}}'
local worker, head, idle, started, deadline, goals
local writebacks, is_trial = {}, true
asked, settled, failed, elapsed = 0, 0, 0, 0

local function post(body)
  return head .. #body .. "\r\n\r\n" .. body
end

function setup(thread)
  worker = thread
end

function init(arguments)
  head = "POST /v1/commands HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer " .. os.getenv("TOKEN") .. "\r\nContent-Length: "
  idle, started = wrk.format("GET", "/health"), now()
  deadline, goals = started + tonumber(arguments[1]), tonumber(arguments[2])
end

function request()
  -- wrk asks for one request that it only inspects.
  if is_trial then
    is_trial = false
    return idle
  end
  if #writebacks > 0 then
    return table.remove(writebacks)
  end
  if now() >= deadline then
    return idle
  end
  asked = asked + 1
  return post(ADMIT:format(asked % goals + 1))
end

function response(status, _, body)
  if status ~= 200 then
    failed = failed + 1
  elseif body:find('"turn.admitted"', 1, true) then
    table.insert(writebacks, post(WRITEBACK:format(body:match('"goal":"(.-)","turn":"(.-)"'))))
  elseif body:find('"turn.settled"', 1, true) then
    settled, elapsed = settled + 1, now() - started
  end
  if settled == asked and now() >= deadline then
    wrk.thread:stop()
  end
end

function done(_, latency)
  local turns = worker:get("settled")
  local rate = 2 * turns / worker:get("elapsed")
  print("result", turns, worker:get("asked") - turns, worker:get("failed"), rate, latency:percentile(99) / 1000)
end
