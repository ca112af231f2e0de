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

-- Rates. A value is: used, time, unit, drain; and only if any of them counts: window left, drawn, refusals.

local stored = #KEYS > 0 and call('MGET', unpack(KEYS))
local buckets, limits = {}, {}

local function limit_at(place)
  local permits, burst, window, penalty, unit, drain = unpack_struct('<dddddd', ARGV[place])
  local limit = { permits = permits, burst = burst, window = window, penalty = penalty, unit = unit, drain = drain,
                  overdraft_from = window > 0 and permits * unit or math.huge }
  limits[place] = limit
  return limit
end

local function empty(bucket)
  bucket.used, bucket.window_left, bucket.refusals = 0, 0, 0
end

local function load(key, limit)
  local value = stored[key]
  local used, time, unit, drain, window_left, drawn, refusals = 0, now, limit.unit, limit.drain, 0, 0, 0
  if value then
    used, time, unit, drain = unpack_struct('<dddd', value)
    if #value > 32 then
      window_left, drawn, refusals = unpack_struct('<ddd', value, 33)
    end
  end
  if now > time then
    used = used - (now - time) * drain
    window_left = window_left > now - time and window_left - (now - time) or 0
  end
  local bucket = { used = used, unit = unit, drain = drain, window_left = window_left, drawn = drawn,
                   refusals = refusals }
  if used <= 0 then
    empty(bucket)
  end
  buckets[key] = bucket
  return bucket
end

local function add(bucket, limit, permits)
  local before = bucket.used
  local used = before + permits * limit.unit
  bucket.used = used
  if used <= 0 then
    empty(bucket)
  elseif before > limit.overdraft_from then
    bucket.drawn = bucket.drawn + permits * limit.unit
  elseif used > limit.overdraft_from then
    bucket.window_left, bucket.drawn = limit.window, used
  end
end

local function penalty_so_far(bucket, limit)
  return min(max(0, bucket.refusals - limit.permits) * limit.penalty, limit.permits)
end

local function refuse(bucket, limit, times)
  if limit.penalty > 0 then
    local before = penalty_so_far(bucket, limit)
    bucket.refusals = min(bucket.refusals + times, 2147483647)
    add(bucket, limit, penalty_so_far(bucket, limit) - before)
  end
end

local function excess(bucket, limit, cost)
  local ceiling = (limit.burst - cost) * limit.unit
  if bucket.used > limit.overdraft_from and (bucket.window_left == 0 or bucket.drawn > ceiling) then
    return bucket.used - min(ceiling, limit.overdraft_from)
  end
  return bucket.used - ceiling
end

local function examine_rate(kind, key, terms, amount, earlier_refusals)
  local limit = limits[terms] or limit_at(terms)
  local bucket = buckets[key] or load(key, limit)
  if bucket.unit ~= limit.unit then
    bucket.used = ceil(bucket.used / bucket.unit * limit.unit)
    bucket.drawn = ceil(bucket.drawn / bucket.unit * limit.unit)
    bucket.unit = limit.unit
  end
  bucket.drain = limit.drain
  if bucket.used <= limit.overdraft_from then
    bucket.window_left = 0
  end
  if earlier_refusals > 0 then
    refuse(bucket, limit, earlier_refusals)
  end
  return kind > PEEK or excess(bucket, limit, amount) <= 0
end

local function conclude_rate(kind, key, terms, amount, fits, admitted)
  local limit, bucket, wait = limits[terms], buckets[key], 0
  if not fits then
    if kind ~= PEEK then
      refuse(bucket, limit, 1)
    end
    wait = min(ceil(excess(bucket, limit, amount) / limit.drain), LONGEST)
  elseif kind == ADJUST then
    add(bucket, limit, amount)
  elseif kind == RESET then
    empty(bucket)
  elseif admitted and kind ~= PEEK then
    bucket.refusals = 0
    if kind == ACQUIRE then
      add(bucket, limit, amount)
    end
  end
  answer(bucket.used, wait, bucket.refusals)
end

-- Each bucket is written once, however often the batch drew on it. It expires just after it is full again.
local function save_buckets()
  local spelled = {} -- turning a number into text costs as much as the SET
  for key, bucket in pairs(buckets) do
    if bucket.used > 0 then
      local seconds = ceil(bucket.used / bucket.drain / 1000000) + 1
      local expiry = spelled[seconds]
      if not expiry then
        expiry = string.format('%d', min(seconds, LONGEST / 1000000))
        spelled[seconds] = expiry
      end
      local value
      if bucket.window_left > 0 or bucket.refusals > 0 then
        value = pack('<ddddddd', bucket.used, now, bucket.unit, bucket.drain, bucket.window_left, bucket.drawn,
          bucket.refusals)
      else
        value = pack('<dddd', bucket.used, now, bucket.unit, bucket.drain)
      end
      call('SET', KEYS[key], value, 'EX', expiry)
    elseif stored[key] then
      call('DEL', KEYS[key])
    end
  end
end

-- Slots. A sorted set of lease ids, each scored with the millisecond at which it ends.

local function examine_slot(kind, key, terms)
  call('ZREMRANGEBYSCORE', KEYS[key], '-inf', floor(now / 1000))
  return kind > PEEK_SLOT or call('ZCARD', KEYS[key]) < unpack_struct('<d', ARGV[terms])
end

local function conclude_slot(kind, key, terms, fits, admitted)
  local name = KEYS[key]
  local _, duration, id = unpack_struct('<ddc16', ARGV[terms])
  if kind == RENEW_SLOT or (kind == TAKE_SLOT and fits and admitted) then
    call('ZADD', name, floor(now / 1000) + duration, id)
    call('PEXPIRE', name, max(duration, call('PTTL', name)))
  elseif kind == RELEASE_SLOT then
    call('ZREM', name, id)
  end
  answer(call('ZCARD', name), fits and 0 or 1, 0)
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
