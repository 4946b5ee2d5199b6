<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the libraries of the test executor. test/support/java-executor.ts resolves them and runs javac. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>belfry</groupId>
  <artifactId>test-executor</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>com.xuxueli</groupId>
      <artifactId>xxl-job-core</artifactId>
      <version>${xxl.version}</version>
    </dependency>
  </dependencies>
</project>
