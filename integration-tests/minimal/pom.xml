<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ratelimit</groupId>
    <artifactId>quarkus-rate-limit-integration-tests</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>

  <artifactId>quarkus-rate-limit-minimal</artifactId>
  <name>Rate Limit - Minimal Application</name>
  <description>One endpoint, built with and without the extension to show what that costs</description>

  <properties>
    <!-- With "provided" the annotation compiles, and the extension is left out of the application. -->
    <limiter.scope>compile</limiter.scope>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ratelimit</groupId>
      <artifactId>quarkus-rate-limit</artifactId>
      <scope>${limiter.scope}</scope>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ratelimit</groupId>
      <artifactId>quarkus-rate-limit-deployment</artifactId>
      <type>pom</type>
    </dependency>
  </dependencies>

  <build>
    <finalName>minimal</finalName>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
        <extensions>true</extensions>
        <executions>
          <execution>
            <goals>
              <goal>build</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
