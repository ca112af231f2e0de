package dev.ratelimit.sample;

import io.quarkus.test.common.WithTestResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;

@QuarkusIntegrationTest
@WithTestResource(OnRedis.class)
class RedisVDClipIT extends VDClipRules {}
