#!lua
-- Decides a batch of groups in order, each all or nothing. The rate arithmetic is the twin of Bucket.java.
-- The first line makes Redis refuse the whole script, rather than stop halfway, where it could not write.
--
-- Numbers travel as little-endian doubles, since Redis would cut any others to integers.
--   ARGV[1]  six for each operation: kind, flags, place in KEYS, place of its terms in ARGV, amount, earlier refusals
--   terms    of a rate: permits, burst, window, penalty, unit, drain
--            of a slot: slots, lease in milliseconds, and then 16 bytes of lease id
--            of usage: minute, admitted, refused
--   reply    the time, then for each operation: used, wait, refusals
--            (for READ_USAGE a count, then for each minute: minute, admitted, refused)

local ACQUIRE, CHECK, PEEK, ADJUST, RESET = 1, 2, 3, 4, 5
local TAKE_SLOT, PEEK_SLOT, RENEW_SLOT, RELEASE_SLOT = 6, 7, 8, 9
local ADD_USAGE = 10
local LAST_OF_GROUP, SHADOW = 1, 2
local LONGEST = 1e15

local call, pack, unpack_struct, rep = redis.call, struct.pack, struct.unpack, string.rep
local ceil, floor, min, max = math.ceil, math.floor, math.min, math.max
local KEYS, ARGV = KEYS, ARGV

local clock = call('TIME')
local now = clock[1] * 1000000 + clock[2]
local reply, replied = { now }, 1

local function answer(first, second, third)
  reply[replied + 1], reply[replied + 2], reply[replied + 3] = first, second, third
  replied = replied + 3
end

-- Turning a number into text costs as much as a command.
local spelled = {}

local function spell(number)
  local text = spelled[number]
  if not text then
    text = string.format('%d', min(number, LONGEST))
    spelled[number] = text
  end
  return text
end

-- Rates. A value is: used, time, unit, drain; and only if any of them counts: window left, drawn, refusals.

local stored = #KEYS > 0 and call('MGET', unpack(KEYS))
local limits = {}
-- The buckets, by their place in KEYS. A table for each would cost more to collect than to decide on.
local used, limit_of, window_left, drawn, refusals = {}, {}, {}, {}, {}

local function limit_at(place)
  local permits, burst, window, penalty, unit, drain = unpack_struct('<dddddd', ARGV[place])
  local limit = { permits = permits, burst = burst, window = window, penalty = penalty, unit = unit, drain = drain,
                  overdraft_from = window > 0 and permits * unit or math.huge }
  limits[place] = limit
  return limit
end

-- Where a window or a count of refusals is zero, it is nil.
local function empty(key)
  used[key] = 0
  if window_left[key] or refusals[key] then
    window_left[key], refusals[key] = nil, nil
  end
end

-- Returns the unit that the bucket was stored in.
local function load(key, limit)
  local value = stored[key]
  if not value then
    used[key] = 0
    return limit.unit
  end
  local amount, time, unit, drain = unpack_struct('<dddd', value)
  local elapsed = now > time and now - time or 0
  amount = amount - elapsed * drain
  used[key] = amount > 0 and amount or 0
  if amount > 0 and #value > 32 then
    local window, drawn_in_it, refused = unpack_struct('<ddd', value, 33)
    window_left[key] = window > elapsed and window - elapsed or nil
    drawn[key] = drawn_in_it
    refusals[key] = refused > 0 and refused or nil
  end
  return unit
end

local function add(key, limit, permits)
  local before = used[key]
  local after = before + permits * limit.unit
  used[key] = after
  if after <= 0 then
    empty(key)
  elseif before > limit.overdraft_from then
    drawn[key] = (drawn[key] or 0) + permits * limit.unit
  elseif after > limit.overdraft_from then
    window_left[key], drawn[key] = limit.window, after
  end
end

local function penalty_so_far(key, limit)
  return min(max(0, (refusals[key] or 0) - limit.permits) * limit.penalty, limit.permits)
end

local function refuse(key, limit, times)
  if limit.penalty > 0 then
    local before = penalty_so_far(key, limit)
    refusals[key] = min((refusals[key] or 0) + times, 2147483647)
    add(key, limit, penalty_so_far(key, limit) - before)
  end
end

local function excess(key, limit, cost)
  local ceiling = (limit.burst - cost) * limit.unit
  if used[key] > limit.overdraft_from and (not window_left[key] or drawn[key] > ceiling) then
    return used[key] - min(ceiling, limit.overdraft_from)
  end
  return used[key] - ceiling
end

local function examine_rate(kind, key, terms, amount, earlier_refusals)
  local limit = limits[terms] or limit_at(terms)
  local unit = limit_of[key] and limit_of[key].unit or load(key, limit)
  limit_of[key] = limit
  if unit ~= limit.unit then
    used[key] = ceil(used[key] / unit * limit.unit)
    drawn[key] = ceil((drawn[key] or 0) / unit * limit.unit)
  end
  if window_left[key] and used[key] <= limit.overdraft_from then
    window_left[key] = nil
  end
  if earlier_refusals > 0 then
    refuse(key, limit, earlier_refusals)
  end
  return kind > PEEK or excess(key, limit, amount) <= 0
end

local function conclude_rate(kind, key, terms, amount, fits, admitted)
  local limit, wait = limits[terms], 0
  if not fits then
    if kind ~= PEEK then
      refuse(key, limit, 1)
    end
    wait = min(ceil(excess(key, limit, amount) / limit.drain), LONGEST)
  elseif kind == ADJUST then
    add(key, limit, amount)
  elseif kind == RESET then
    empty(key)
  elseif admitted and kind ~= PEEK then
    if refusals[key] then
      refusals[key] = nil
    end
    if kind == ACQUIRE then
      add(key, limit, amount)
    end
  end
  answer(used[key], wait, refusals[key] or 0)
end

-- Each bucket is written once, however often the batch drew on it. It expires just after it is full again.
local function save_buckets()
  for key = 1, #KEYS do
    local limit, amount = limit_of[key], used[key]
    if limit and amount > 0 then
      local seconds = amount / limit.drain / 1000000 + 2
      local value
      if window_left[key] or refusals[key] then
        value = pack('<ddddddd', amount, now, limit.unit, limit.drain, window_left[key] or 0, drawn[key] or 0,
          refusals[key] or 0)
      else
        value = pack('<dddd', amount, now, limit.unit, limit.drain)
      end
      call('SET', KEYS[key], value, 'EX', spell(seconds - seconds % 1))
    elseif stored[key] then
      call('DEL', KEYS[key])
    end
  end
end

-- Slots. A sorted set of lease ids, each scored with the millisecond at which it ends.

local held = {} -- by place in KEYS. Ended leases are dropped once, since time stands still in a batch.
local now_millis = floor(now / 1000)

local function examine_slot(kind, key, terms)
  if not held[key] then
    held[key] = call('ZCARD', KEYS[key])
    if held[key] > 0 then
      held[key] = held[key] - call('ZREMRANGEBYSCORE', KEYS[key], '-inf', spell(now_millis))
    end
  end
  return kind > PEEK_SLOT or held[key] < unpack_struct('<d', ARGV[terms])
end

local function conclude_slot(kind, key, terms, fits, admitted)
  local name, before = KEYS[key], held[key]
  local _, duration, id = unpack_struct('<ddc16', ARGV[terms])
  if kind == RENEW_SLOT or (kind == TAKE_SLOT and fits and admitted) then
    held[key] = before + call('ZADD', name, spell(now_millis + duration), id)
    call('PEXPIRE', name, spell(duration), before == 0 and 'NX' or 'GT')
  elseif kind == RELEASE_SLOT then
    held[key] = before - call('ZREM', name, id)
  end
  answer(held[key], fits and 0 or 1, 0)
end

-- Usage. A hash from the minute since 1970 to two doubles: admitted and refused.

local function add_usage(key, terms)
  local name = KEYS[key]
  local minute, admitted, refused = unpack_struct('<ddd', ARGV[terms])
  local counted = call('HGET', name, minute)
  if counted then
    local earlier_admitted, earlier_refused = unpack_struct('<dd', counted)
    admitted, refused = admitted + earlier_admitted, refused + earlier_refused
  else
    for _, other in ipairs(call('HKEYS', name)) do
      if tonumber(other) <= minute - 60 then
        call('HDEL', name, other)
      end
    end
  end
  call('HSET', name, minute, pack('<dd', admitted, refused))
  call('EXPIRE', name, '3660')
  answer(0, 0, 0)
end

local function read_usage(key)
  local minutes, this_minute = {}, floor(now / 60000000)
  for i = 1, 60 do
    minutes[i] = this_minute - 60 + i
  end
  replied = replied + 1
  local count_at = replied
  reply[count_at] = 0
  for i, counted in ipairs(call('HMGET', KEYS[key], unpack(minutes))) do
    if counted then
      reply[count_at] = reply[count_at] + 1
      answer(minutes[i], unpack_struct('<dd', counted))
    end
  end
end

-- The batch.

local numbers = #ARGV[1] / 8
local operations = { unpack_struct('<' .. rep('d', numbers), ARGV[1]) }
local group_start, admitted = 1, true
for at = 1, numbers, 6 do
  local kind, flags = operations[at], operations[at + 1]
  local fits = true
  if kind <= RESET then
    fits = examine_rate(kind, operations[at + 2], operations[at + 3], operations[at + 4], operations[at + 5])
  elseif kind <= RELEASE_SLOT then
    fits = examine_slot(kind, operations[at + 2], operations[at + 3])
  end
  operations[at + 5] = fits -- the earlier refusals are dealt with, so their place is free
  admitted = admitted and (fits or flags >= SHADOW)

  if flags % 2 == LAST_OF_GROUP then
    for member = group_start, at, 6 do
      local its_kind, key, terms = operations[member], operations[member + 2], operations[member + 3]
      if its_kind <= RESET then
        conclude_rate(its_kind, key, terms, operations[member + 4], operations[member + 5], admitted)
      elseif its_kind <= RELEASE_SLOT then
        conclude_slot(its_kind, key, terms, operations[member + 5], admitted)
      elseif its_kind == ADD_USAGE then
        add_usage(key, terms)
      else
        read_usage(key)
      end
    end
    group_start, admitted = at + 6, true
  end
end
save_buckets()
return pack('<' .. rep('d', replied), unpack(reply))
